// Keeps a component's data fresh. Its loader runs whenever the server pushes a change, and also
// after each pause, which makes requests only for what is not being pushed.

import { requestCount } from "./api.js";
import { useLayoutEffect, useState } from "./preact.js";
import { forgetAnswers, onUpdate } from "./updates.js";

/** A failed load is tried again at least this soon. */
const RETRY_MS = 2000;

/** @type {Set<() => Promise<unknown>>} */
const refreshers = new Set();
/** The refreshers whose last load needed no request, and so may run at every push. */
const pushed = new WeakSet();

/**
 * Loads all the polled data on the page again, without waiting for the next poll.
 * @returns {Promise<void>}
 */
export async function refreshAll() {
  forgetAnswers();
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
      const requestsBefore = requestCount();
      const result = await load().then(
        (data) => ({ data, error: undefined }),
        (error) => ({ error }),
      );
      if (requestCount() === requestsBefore) pushed.add(refresh);
      else pushed.delete(refresh);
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
    onUpdate(refreshPushed);
    poll();
    return () => refreshers.delete(refresh);
  }, inputs);
  useFocusRestore();
  return state;
}

function refreshPushed() {
  if (document.hidden) return;
  for (const refresh of refreshers) if (pushed.has(refresh)) refresh();
}

/** Gives the focus back to an element that lost it because a render moved it within a list. */
function useFocusRestore() {
  const focused = document.activeElement;
  useLayoutEffect(() => {
    const isLost = document.activeElement === document.body && focused !== document.body;
    if (isLost && focused instanceof HTMLElement) focused.focus({ preventScroll: true });
  });
}
