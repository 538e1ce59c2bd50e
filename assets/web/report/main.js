// Plays the replays in a student's report, which server/grade/src/report writes. The report joins
// this file to those that it imports, so no two of them may declare the same name.

import { addSide, Comparison, canDrawStills, startStills } from "../lib/stills.js";

/** @returns {Promise<Map<string, string>>} The address of each of the client's files. */
async function unpackClient() {
  const addresses = new Map();
  for (const packed of document.querySelectorAll("script[data-file]")) {
    const name = packed.getAttribute("data-file") ?? "";
    const { body } = await fetch(`data:;base64,${packed.textContent}`);
    const bytes = await new Response(body?.pipeThrough(new DecompressionStream("deflate"))).blob();
    const type = name.endsWith(".wasm") ? "application/wasm" : "text/javascript";
    addresses.set(name, URL.createObjectURL(new Blob([bytes], { type })));
  }
  return addresses;
}

async function showReplays() {
  const addresses = await unpackClient();
  const canvas = /** @type {HTMLCanvasElement} */ (document.getElementById("glcanvas"));
  await startStills(canvas, (file) => addresses.get(file) ?? "");
  for (const box of /** @type {NodeListOf<HTMLElement>} */ (
    document.querySelectorAll(".replays")
  )) {
    const sides = [];
    for (const link of box.querySelectorAll("a")) {
      const label = link.previousSibling?.textContent?.trim() ?? "";
      const file = await (await fetch(link.href)).arrayBuffer();
      sides.push(addSide(link.closest("figure") ?? box, label, file));
    }
    const controls = await new Comparison(box, sides).open();
    box.querySelector(".note")?.replaceWith(controls);
  }
  // The pictures have moved whatever the address names.
  document.querySelector(":target")?.scrollIntoView();
}

// Without WebGL, each replay keeps the note that says how else to watch it.
if (canDrawStills()) await showReplays();
