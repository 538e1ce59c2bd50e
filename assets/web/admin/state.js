// How the dashboard's tabs load data, change it, and keep their own state.

import { api, download } from "../lib/api.js";
import { refreshAll, usePolling } from "../lib/polling.js";
import { createContext, useContext, useLayoutEffect, useState } from "../lib/preact.js";

/** @import { Routes } from "../lib/answers.js" */
/** @import { Call } from "../lib/api.js" */

export const REFRESH_MS = 1000;

/** The function through which a tab tells the dashboard that its data failed to load. */
export const TabErrorContext = createContext((/** @type {unknown} */ _error) => {});

/** @type {Map<string, unknown>} */
const tabStates = new Map();

/**
 * Calls a route that changes something, and returns once the page's data shows the change.
 * @template {keyof Routes} Route
 * @param {Route} route
 * @param {Call} [call]
 * @returns {Promise<Routes[Route]>}
 */
export async function change(route, call) {
  try {
    return await api(route, call);
  } finally {
    await refreshAll();
  }
}

/**
 * Polls the data that a tab needs beyond the overview.
 * @template Data
 * @param {() => Promise<Data>} load
 * @param {unknown[]} [inputs] The values that `load` uses.
 * @param {number} [pauseMs]
 * @returns {Data | undefined}
 */
export function useTabData(load, inputs, pauseMs = REFRESH_MS) {
  const { data, error } = usePolling(load, pauseMs, inputs);
  const setTabError = useContext(TabErrorContext);
  useLayoutEffect(() => {
    setTabError(error);
    return () => setTabError(undefined);
  }, [error]);
  return data;
}

/**
 * Works like `useState`, but the value lasts while another tab is shown.
 * @template Value
 * @param {string} name A name that no other tab uses.
 * @param {Value} initial
 * @returns {[Value, (value: Value) => void]}
 */
export function useTabState(name, initial) {
  const [value, setValue] = useState(/** @type {Value} */ (tabStates.get(name) ?? initial));
  const set = (/** @type {Value} */ next) => {
    tabStates.set(name, next);
    setValue(next);
  };
  return [value, set];
}

/**
 * Downloads an export as a file named after the class, the contents and today's date.
 * @param {string} className
 * @param {string} contents
 * @param {string} path A path that ends in the file's extension.
 * @param {Call} [call]
 * @returns {Promise<void>}
 */
export function downloadExport(className, contents, path, call) {
  // Swedish dates are written year first, so the files sort by date.
  const today = new Date().toLocaleDateString("sv");
  return download(`${className} ${contents} ${today}.${path.split(".").at(-1)}`, path, call);
}
