// Which games and packs are on offer, and the instructor's own uploads.

import { api } from "../lib/api.js";
import { confirmed, Dialog, showDialog, toast } from "../lib/dialogs.js";
import { isolate } from "../lib/format.js";
import { Button, FileButton } from "../lib/forms.js";
import { html } from "../lib/preact.js";
import { describeFinding, FindingList, packNameOf, verdictOf } from "../lib/uploads.js";
import { change, useTabData } from "./state.js";
import { Toggle } from "./widgets.js";

/** @import { GameOffer, Overview } from "../lib/answers.js" */

/** @param {{overview: Overview}} props */
export function GamesTab({ overview }) {
  const offers = useTabData(() => api("GET api/admin/offers")) ?? [];
  const offerOnly = async (/** @type {string} */ game) => {
    for (const { id } of offers) await setOffered(id, undefined, id === game);
  };
  const cards = offers.map(
    (offer) =>
      html`<${OfferCard} key=${offer.id} offer=${offer} offerOnly=${() => offerOnly(offer.id)} />`,
  );
  return html`
    <p class="muted">Students can start only what is ticked. Matches that have begun go on.</p>
    <div class="cards">${cards}<${HostingCard} isOn=${overview.lab.hosting} /></div>`;
}

/** @param {{isOn: boolean}} props */
function HostingCard({ isOn }) {
  const setHosting = (/** @type {boolean} */ hosting) =>
    change("PUT api/admin/settings", { json: { hosting } });
  return html`
    <article id="hosting" class="card offer ${isOn ? "" : "withheld"}">
      <${Toggle} label="Students' own games" checked=${isOn} action=${setHosting} />
      <p class="muted">
        A student's program can host a room for whoever has its link. Under Rooms, you can list one
        for the lobby and the wall. Unticking this closes them all.
      </p>
    </article>`;
}

/** @param {{offer: GameOffer, offerOnly: () => Promise<void>}} props */
function OfferCard({ offer: { id, title, offered, packs, problems }, offerOnly }) {
  const setter = (/** @type {string | undefined} */ pack) => (/** @type {boolean} */ checked) =>
    setOffered(id, pack, checked);
  const toggles = packs.map(
    (pack) =>
      html`<${Toggle} key=${pack.name} label=${pack.name} checked=${pack.offered} action=${setter(pack.name)} />`,
  );
  return html`
    <article class="card offer ${offered ? "" : "withheld"}">
      <${Toggle} label=${title} checked=${offered} action=${setter(undefined)} />
      <div class="packs">${toggles}</div>
      ${problems.map((problem) => html`<p class="error">${isolate(problem.pack)}: ${describeFinding(problem)}</p>`)}
      <div class="row">
        <${Button} class="small" action=${offerOnly}>Only this game<//>
        <${FileButton} class="small" action=${(/** @type {File} */ file) => upload(id, packs, file)}>Add a pack…<//>
      </div>
    </article>`;
}

/**
 * @param {string} game
 * @param {string | undefined} pack Without a pack, the whole game is meant.
 * @param {boolean} offered
 */
function setOffered(game, pack, offered) {
  return change("PUT api/admin/offers", { json: { game, pack, offered } });
}

/**
 * @param {string} game
 * @param {GameOffer["packs"]} packs
 * @param {File} file
 */
async function upload(game, packs, file) {
  const wanted = packNameOf(file);
  const isTaken = packs.some(({ name }) => name.toLowerCase() === wanted.toLowerCase());
  const consequence = "Students get this file in its place at once, with a new leaderboard.";
  if (isTaken && !(await confirmed(`Replace ${isolate(wanted)}?`, consequence, "Replace"))) return;
  const call = { params: { game, name: wanted }, query: { file: file.name }, body: file };
  const { ok, name, errors, warnings } = await verdictOf(
    change("PUT api/admin/packs/{game}/{name}", call),
  );
  const findings = [...errors, ...warnings];
  if (findings.length === 0) return toast(`${isolate(name)} is on offer`);
  const title = ok
    ? `${isolate(name)} is on offer, with warnings`
    : `${isolate(file.name)} was refused`;
  showDialog(html`<${Dialog} title=${title}><${FindingList} findings=${findings} /><//>`);
}
