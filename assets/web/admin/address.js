// The dashboard keeps its place after the `#` of its address, so that Back and a reload work.

import { useLayoutEffect, useState } from "../lib/preact.js";

/** @returns {URLSearchParams} The place. The component is rendered again when it changes. */
export function usePlace() {
  const [hash, setHash] = useState(location.hash);
  useLayoutEffect(() => {
    const update = () => setHash(location.hash);
    addEventListener("hashchange", update);
    return () => removeEventListener("hashchange", update);
  }, []);
  return new URLSearchParams(hash.slice(1));
}

/**
 * @param {string} handIn
 * @param {string} [student] A player's id, which leads to the marking screen.
 * @returns {string}
 */
export function handInLink(handIn, student) {
  const place = { tab: "coursework", "hand-in": handIn, ...(student && { student }) };
  return `admin#${new URLSearchParams(place)}`;
}
