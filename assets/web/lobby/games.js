// A card for each game, with its packs, options and opponents.

import { ensurePlayer } from "../lib/account.js";
import { api, errorMessage } from "../lib/api.js";
import { Button, Field, Form, onFileChosen, Select } from "../lib/forms.js";
import { html, useState } from "../lib/preact.js";
import { verdictOf } from "../lib/uploads.js";
import { fighterMatchLink, menusOf, newMatchLink, quickMatchLink } from "./choices.js";

/** @import { GameEntry } from "../lib/answers.js" */
/** @import { Values } from "./choices.js" */

/** @param {{gameId: string}} props */
export function GamePicture({ gameId }) {
  return html`<img src="static/pictures/${encodeURIComponent(gameId)}.png" alt="" />`;
}

/** @param {{game: GameEntry, start: (link: string) => Promise<void>}} props */
export function GameCard({ game, start }) {
  const [chosen, setChosen] = useState(/** @type {Values} */ ({}));
  const { menus, values } = menusOf(game, chosen);
  const fields = menus.map(({ name, label, choices }) => {
    const choose = (/** @type {string} */ value) => setChosen({ ...chosen, [name]: value });
    return html`
      <${Field} key=${name} label=${label}>
        <${Select} name=${name} choices=${choices} value=${values[name]} onChoose=${choose} />
      <//>`;
  });
  const quickLink = quickMatchLink(game, chosen);
  const problems = game.problems.map(
    ({ pack, file, line, message }) =>
      html`<p class="error">${pack}/${file}${line ? `:${line}` : ""}: ${message}</p>`,
  );
  return html`
    <${Form} class="card game" data-game=${game.id} action=${() => start(newMatchLink(game, chosen))}>
      <${GamePicture} gameId=${game.id} />
      <h2>${game.title}</h2>
      <p class="muted blurb">${game.blurb}</p>
      <div class="starts">
        <button class="primary" disabled=${game.packs.length === 0} aria-label="Play ${game.title}">Play</button>
        ${quickLink && html`<${Button} action=${() => start(quickLink)} aria-label="Quick match of ${game.title}" title="Meet a classmate">Quick match<//>`}
      </div>
      <details>
        <summary>Packs and options</summary>
        <div>${fields}</div>
        ${game.fighters && html`<${FighterUpload} game=${game} chosen=${chosen} start=${start} />`}
        <p><a href="editor?game=${game.id}">Make your own pack</a></p>
      </details>
      ${problems}
    <//>`;
}

/**
 * Uploads a fighter, and goes to watch it meet the chosen opponent.
 * @param {{game: GameEntry, chosen: Values, start: (link: string) => Promise<void>}} props
 */
function FighterUpload({ game, chosen, start }) {
  const [errors, setErrors] = useState(/** @type {string[]} */ ([]));
  const extension = `.${game.fighter_extension}`;
  const upload = async (/** @type {File} */ file) => {
    const fileName = file.name.toLowerCase();
    const stem = fileName.endsWith(extension) ? fileName.slice(0, -extension.length) : fileName;
    const name = stem.replace(/[^\w-]+/g, "-").slice(0, 32);
    try {
      await ensurePlayer();
      const call = { params: { game: game.id }, query: { name }, body: file };
      const verdict = await verdictOf(api("POST api/packs/{game}", call));
      setErrors(
        verdict.errors.map(({ line, message }) => (line ? `Line ${line}: ${message}` : message)),
      );
      if (verdict.ok) await start(fighterMatchLink(game, chosen, verdict.name));
    } catch (error) {
      setErrors([errorMessage(error)]);
    }
  };
  return html`
    <div>
      <${Field} label="Send in your own fighter (${extension})">
        <input type="file" accept=${extension} onChange=${onFileChosen(upload)} />
      <//>
      <div class="error" role="alert">${errors.map((error) => html`<p>${error}</p>`)}</div>
    </div>`;
}
