// The types of static/preact.js, which the build takes from the npm package htm. That one file
// holds Preact, its hooks and htm.

import type { ComponentChildren } from "preact";

export type { ComponentChildren as Children } from "preact";
export { createContext, render } from "preact";
export * from "preact/hooks";
export function html(strings: TemplateStringsArray, ...values: unknown[]): ComponentChildren;
