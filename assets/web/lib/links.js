// Links that someone else can open.

import { labCode } from "./secrets.js";

/**
 * A whole address that carries the lab code.
 * @param {string} link Relative to the server, or whole.
 * @param {string} [joinAddress] The server's address as others see it, if that differs.
 * @returns {string}
 */
export function shareable(link, joinAddress) {
  const relative = link.startsWith(document.baseURI) ? link.slice(document.baseURI.length) : link;
  const url = new URL(relative, joinAddress ? joinAddress.replace(/\/?$/, "/") : document.baseURI);
  const carried = new URLSearchParams(url.hash.slice(1));
  if (labCode.get()) carried.set("code", labCode.get());
  url.hash = String(carried);
  return url.href;
}
