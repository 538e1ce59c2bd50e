// The handed-in games that the instructor has approved. A worker hosts each when someone starts it.

import { api } from "../lib/api.js";
import { isolate } from "../lib/format.js";
import { Button } from "../lib/forms.js";
import { html, useState } from "../lib/preact.js";
import { GamePicture } from "./games.js";
import { HOSTED_GAME } from "./lists.js";

/** @import { OfferedGame } from "../lib/answers.js" */

/** @param {{games: OfferedGame[], start: (link: string) => Promise<void>}} props */
export function StudentGames({ games, start }) {
  const [startingId, setStartingId] = useState("");
  const rows = games.map(({ id, title, author }) => {
    const play = async () => {
      setStartingId(id);
      try {
        await start((await api("POST api/submissions/{id}/play", { params: { id } })).path);
      } finally {
        setStartingId("");
      }
    };
    return html`
      <li key=${id}>
        <${GamePicture} gameId=${HOSTED_GAME} />
        <div class="about">
          <strong>${title}</strong>
          ${author && html`<div class="muted">by ${isolate(author)}</div>`}
        </div>
        <${Button} class="primary" aria-label="Play ${title}" action=${play}>${id === startingId ? "Starting…" : "Play"}<//>
      </li>`;
  });
  return html`
    <section id="student-games" hidden=${games.length === 0}>
      <h2>Made by students</h2>
      <ul class="matches">${rows}</ul>
    </section>`;
}
