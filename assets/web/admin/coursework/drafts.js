// What has been typed for a student and is not saved yet. It outlasts the form, so that a failed
// save loses nothing.

import { useState } from "../../lib/preact.js";

/** @typedef {{text: string, seen: string}} Draft `seen` is what was stored when the typing began. */

/** @type {Map<string, Draft>} */
const drafts = new Map();

addEventListener("beforeunload", (event) => drafts.size > 0 && event.preventDefault());

/**
 * Keeps one field's typed text apart from the stored one, which other staff may change meanwhile.
 * @param {string} key Names the hand-in, the student and the field.
 * @param {string} stored
 */
export function useDraft(key, stored) {
  const [, render] = useState({});
  const set = (/** @type {Draft | undefined} */ draft) => {
    if (draft && draft.text !== draft.seen) drafts.set(key, draft);
    else drafts.delete(key);
    render({});
  };
  const draft = drafts.get(key);
  return {
    text: draft?.text ?? stored,
    /** Whether someone else has stored another text since the typing began. */
    isOvertaken: draft !== undefined && draft.seen !== stored,
    get: () => drafts.get(key),
    edit: (/** @type {string} */ text) => set({ text, seen: drafts.get(key)?.seen ?? stored }),
    /** Lets the typed text replace the one that is stored now. */
    keep: () => set(draft && { ...draft, seen: stored }),
    drop: () => set(undefined),
  };
}
