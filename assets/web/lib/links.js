// Links that someone else can open.

import { toast } from "./dialogs.js";
import { html, renderOverlay } from "./preact.js";
import { labCode } from "./storage.js";

/**
 * Makes a whole address that carries the lab code.
 * @param {string} link An address that is whole, or relative to the server.
 * @param {string} [joinAddress] The server's address as others see it, if that differs.
 * @returns {string}
 */
export function shareableLink(link, joinAddress) {
  const relative = link.startsWith(document.baseURI) ? link.slice(document.baseURI.length) : link;
  const url = new URL(relative, joinAddress ? joinAddress.replace(/\/?$/, "/") : document.baseURI);
  const carried = new URLSearchParams(url.hash.slice(1));
  if (labCode.get()) carried.set("code", labCode.get());
  url.hash = String(carried);
  return url.href;
}

/**
 * Copies a link. A lab's plain-HTTP address has no `navigator.clipboard`, so `execCommand` is
 * tried first. If both fail, the link is shown for the user to copy.
 * @param {string} link
 * @returns {Promise<void>}
 */
export async function copyLink(link) {
  const focused = document.activeElement;
  const overlay = renderOverlay(html`<textarea class="toast" readonly value=${link} />`);
  overlay.element.querySelector("textarea")?.select();
  const copied = document.execCommand("copy");
  overlay.remove();
  if (focused instanceof HTMLElement) focused.focus({ preventScroll: true });
  try {
    if (!copied) await navigator.clipboard.writeText(link);
    toast("Link copied");
  } catch {
    prompt("Copy this link:", link);
  }
}

/**
 * Picks the game's options out of a link's query or a form, where each is named `option.NAME`.
 * @param {Iterable<[string, string]>} entries
 * @returns {Record<string, string>}
 */
export function gameOptionsIn(entries) {
  const prefix = "option.";
  const options = [...entries].filter(([name]) => name.startsWith(prefix));
  return Object.fromEntries(options.map(([name, value]) => [name.slice(prefix.length), value]));
}
