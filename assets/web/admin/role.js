// An assistant can see, mark and extend. The server refuses the rest, so the dashboard leaves it out.

import { assistantName } from "../lib/storage.js";

/** @import { StaffList } from "../lib/answers.js" */
/** @import { Children } from "../lib/preact.js" */

/** @param {StaffList} staff */
export function rememberRole({ you, members }) {
  assistantName.set(members.find(({ id }) => id === you)?.name ?? "");
}

/** @returns {boolean} */
export function isAssistant() {
  return Boolean(assistantName.get());
}

/** @param {{children: Children}} props */
export function ForInstructor({ children }) {
  return isAssistant() ? null : children;
}
