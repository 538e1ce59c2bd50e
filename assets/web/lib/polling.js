// Keeps a component's data fresh by asking the server again and again.

import { useLayoutEffect, useState } from "./preact.js";

/** A failed load is tried again at least this soon. */
const RETRY_MS = 2000;

/** @type {Set<() => Promise<unknown>>} */
const refreshers = new Set();

/**
 * Loads all the polled data on the page again, without waiting for the next poll.
 * @returns {Promise<void>}
 */
export async function refreshAll() {
  await Promise.all([...refreshers].map((refresh) => refresh()));
}

/**
 * Loads data at once and again after each pause, except while the tab is hidden.
 * @template Data
 * @param {() => Promise<Data>} load
 * @param {number} pauseMs
 * @param {unknown[]} [inputs] The values that `load` uses. Polling restarts when one changes.
 * @returns {{data?: Data, error?: unknown}} The latest data, which a failed load leaves in place.
 */
export function usePolling(load, pauseMs, inputs = []) {
  const [state, setState] = useState(/** @type {{data?: Data, error?: unknown}} */ ({}));
  useLayoutEffect(() => {
    let started = 0;
    let shown = 0;
    const refresh = async () => {
      const number = ++started;
      const result = await load().then(
        (data) => ({ data, error: undefined }),
        (error) => ({ error }),
      );
      // Answers can overtake each other, and an older one must not replace a newer one.
      if (number > shown && refreshers.has(refresh)) {
        shown = number;
        setState((last) => ({ ...last, ...result }));
      }
      return result;
    };
    const poll = async () => {
      if (!refreshers.has(refresh)) return;
      const result = document.hidden && started > 0 ? undefined : await refresh();
      setTimeout(poll, result?.error ? Math.min(pauseMs, RETRY_MS) : pauseMs);
    };
    refreshers.add(refresh);
    poll();
    return () => refreshers.delete(refresh);
  }, inputs);
  useFocusRestore();
  return state;
}

/** Gives the focus back to an element that lost it because a render moved it within a list. */
function useFocusRestore() {
  const focused = document.activeElement;
  useLayoutEffect(() => {
    const isLost = document.activeElement === document.body && focused !== document.body;
    if (isLost && focused instanceof HTMLElement) focused.focus({ preventScroll: true });
  });
}
