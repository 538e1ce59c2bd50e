// Offers the kits, with which students write games and bots of their own.

import { html, render } from "../lib/preact.js";
import { labCode, useStored } from "../lib/storage.js";
import { TopBar } from "../lib/top-bar.js";

const KITS = [
  {
    language: "Python",
    needs: "Python 3.9 or later",
    file: "labcade-python.zip",
    source: "main.py",
    command: "python3 main.py",
  },
  {
    language: "Java",
    needs: "a JDK of Java 11 or later",
    file: "labcade-java.zip",
    source: "Main.java",
    command: "javac Main.java\njava Main",
  },
];

/** @param {{kit: (typeof KITS)[number]}} props */
function Kit({ kit }) {
  return html`
    <section class="card">
      <h2>${kit.language}</h2>
      <p><a class="button primary" href="kits/${kit.file}" download>Download the ${kit.language} kit</a></p>
      <p>
        It needs only ${kit.needs}. Unzip it and run <code>${kit.source}</code>, from your IDE or
        from a terminal in its folder:
      </p>
      <pre>${kit.command}</pre>
    </section>`;
}

function Kits() {
  const code = useStored(labCode);
  const link = document.baseURI + (code ? `#${new URLSearchParams({ code })}` : "");
  return html`
    <${TopBar}><a href="./">Lobby</a><//>
    <main>
      <h1>Write a game or a bot</h1>
      <p>Your program runs on your own computer, and your classmates play it here, by a link.</p>
      <div class="kits">${KITS.map((kit) => html`<${Kit} key=${kit.file} kit=${kit} />`)}</div>
      <p>Or <a href="editor?game=python-game">start in the browser's editor</a>, with nothing to install.</p>
      <h2>Then</h2>
      <ol>
        <li>It asks for your lab's link. Paste this: <pre id="lab-link">${link}</pre></li>
        <li>It prints a link to your game. Open that to play, and share it.</li>
        <li>Change the source and save it. The game starts again in the same room.</li>
      </ol>
      <p>
        The download has two tutorials of 15 minutes, <code>first-game.md</code> and${" "}
        <code>first-bot.md</code>, and every call is in <code>kits.md</code>. Snake, Pong and a bot
        are there to read and change.
      </p>
    </main>`;
}

render(html`<${Kits} />`, document.body);
