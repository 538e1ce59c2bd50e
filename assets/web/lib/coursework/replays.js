// A failed check's replay beside the model's, at the first tick that differs.

import { download, errorMessage, request } from "../api.js";
import { sentence } from "../format.js";
import { Button } from "../forms.js";
import { html, useLayoutEffect, useRef, useState } from "../preact.js";
import { addSide, Comparison, canDrawStills, startStills } from "../stills.js";

/** @import { CheckRow } from "../answers.js" */

const OTHER_WAY = "To watch a replay, save it and run labcade --replay FILE.";

/** @type {Promise<void> | undefined} */
let started;

/** The client is large, so it is loaded only for the first replay that is opened. */
async function startOnce() {
  if (!canDrawStills()) throw new Error("This browser has no WebGL.");
  const canvas = Object.assign(document.createElement("canvas"), { id: "glcanvas" });
  await startStills(document.documentElement.appendChild(canvas)).catch(() => {
    throw new Error("The player could not be loaded. Reload the page to try again.");
  });
  // gl.js would copy any file that is dropped on the page into the client.
  window.ondrop = null;
}

/** @param {{check: CheckRow}} props */
export function Replays({ check: { id, tick, replay, model_replay } }) {
  const box = useRef(/** @type {HTMLElement | null} */ (null));
  const [note, setNote] = useState("Loading…");
  const sides = [
    { label: "Handed in", path: replay ?? "", file: `${id}.replay` },
    { label: "The model", path: model_replay ?? "", file: `${id}-model.replay` },
  ].filter(({ path }) => path);
  useLayoutEffect(() => {
    /** @type {Comparison | undefined} */
    let comparison;
    const open = async () => {
      started ??= startOnce();
      const loads = sides.map(async ({ path }) => (await request("GET", path)).arrayBuffer());
      const [files] = await Promise.all([Promise.all(loads), started]);
      if (!box.current) return;
      const figures = [...box.current.querySelectorAll("figure")];
      const added = figures.map((figure, at) => addSide(figure, sides[at].label, files[at]));
      comparison = new Comparison(box.current, added);
      const controls = await comparison.open();
      box.current?.querySelector("div.below")?.append(controls);
      setNote("");
    };
    open().catch((error) => setNote(`${sentence(errorMessage(error))} ${OTHER_WAY}`));
    return () => comparison?.pause();
  }, []);
  const figures = sides.map(
    ({ label, path, file }) => html`
      <figure>
        <figcaption>
          ${label}<${Button} class="link" aria-label="Save ${file}" action=${() => download(file, path)}>Save<//>
        </figcaption>
      </figure>`,
  );
  return html`
    <div class="replays" ref=${box} data-tick=${tick ?? undefined}>
      ${figures}
      <div class="below"></div>
      ${note && html`<p class="below muted">${note}</p>`}
    </div>`;
}
