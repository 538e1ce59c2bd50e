// Preact and htm for every page. Values in a template become text or properties and are never
// parsed as HTML, so users' text stays text.
//
// tsc checks the expressions in a template, but not that they suit the component that gets them.
// Each component therefore states the types of its own props.

import { render } from "../preact.js";

export {
  createContext,
  html,
  render,
  useContext,
  useLayoutEffect,
  useMemo,
  useRef,
  useState,
} from "../preact.js";

/** @typedef {import("../preact.js").Children} Children */

/**
 * Renders something at the end of the body. The page's own renders do not touch it.
 * @param {Children} content
 * @returns {{element: HTMLElement, remove: () => void}}
 */
export function renderOverlay(content) {
  const element = document.body.appendChild(document.createElement("div"));
  render(content, element);
  const remove = () => {
    render(null, element);
    element.remove();
  };
  return { element, remove };
}
