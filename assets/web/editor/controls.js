// The palette, and the settings of a level and its items. Each game says what they are.

import { Checkbox, Select } from "../lib/forms.js";
import { html, useLayoutEffect, useRef } from "../lib/preact.js";
import { drawIcon, knownPictures } from "./drawing.js";

/** @import { Field, Item, LevelView, Tool } from "../lib/answers.js" */
/** @import { Children } from "../lib/preact.js" */
/** @import { LevelSession } from "./level-session.js" */

const ICON_SIDE = 32;

/**
 * A small button that counts every click of a quick series, as a page's other buttons do not.
 * Other props become attributes.
 * @param {{action: () => void, children: Children}} props
 */
export function RepeatButton({ action, children, ...attributes }) {
  const again = (/** @type {MouseEvent} */ { detail, button }) => {
    if (detail > 1 && button === 0) action();
  };
  return html`
    <button type="button" class="small" ...${attributes} onClick=${() => action()} onMouseUp=${again}>
      ${children}
    </button>`;
}

/** @param {{tools: Tool[], chosen: string, onChoose: (id: string) => void}} props */
export function Palette({ tools, chosen, onChoose }) {
  const groups = [...new Set(tools.map(({ group }) => group))].map((name) => {
    const buttons = tools
      .filter(({ group }) => group === name)
      .map(({ id, label, sprite, badge }) => {
        const face = sprite ? html`<${Icon} sprite=${sprite} /><b>${badge}</b>` : label;
        return html`
          <button key=${id} type="button" class=${sprite ? "pictured" : ""} title=${label} aria-label=${label}
            aria-pressed=${id === chosen} onClick=${() => onChoose(id)}>${face}</button>`;
      });
    return html`<fieldset key=${name}><legend>${name}</legend>${buttons}</fieldset>`;
  });
  return html`<div class="palette">${groups}</div>`;
}

/** @param {{sprite: string}} props */
function Icon({ sprite }) {
  const canvas = useRef(/** @type {HTMLCanvasElement | null} */ (null));
  useLayoutEffect(() => {
    if (!canvas.current) return;
    const side = Math.round(ICON_SIDE * devicePixelRatio);
    drawIcon(Object.assign(canvas.current, { width: side, height: side }), sprite);
  }, [sprite, knownPictures.size]);
  return html`<canvas ref=${canvas} />`;
}

/**
 * Shows the settings of the selected item, and those of the level.
 * @param {{session: LevelSession, view: LevelView}} props
 */
export function Inspector({ session, view }) {
  const selected = view.items.find(({ id }) => id === session.selected);
  const settings = (/** @type {Item | undefined} */ item) =>
    (item ?? view).fields.map(
      (field) =>
        html`<${Setting} key=${`${item?.id} ${field.id}`} session=${session} item=${item} field=${field} />`,
    );
  const ofItem =
    selected &&
    html`
    <div class="inspector" role="group" aria-label="The selection">
      <b>${selected.label}</b>${settings(selected)}
      <button type="button" class="small" onClick=${() => session.edit({ kind: "remove", item: selected.id })}>Remove</button>
    </div>`;
  return html`
    ${ofItem}
    <div class="inspector" role="group" aria-label="The level's settings">${settings(undefined)}</div>`;
}

/** @param {{session: LevelSession, item: Item | undefined, field: Field}} props */
function Setting({ session, item, field: { id, label, value } }) {
  const editOf = (/** @type {unknown} */ chosen) =>
    /** @type {const} */ ({ kind: "set", item: item?.id, field: id, value: String(chosen) });
  const set = (/** @type {unknown} */ chosen) => session.edit(editOf(chosen));
  if (value.kind === "flag") {
    return html`<${Checkbox} label=${label} checked=${value.on} onToggle=${set} />`;
  }
  if (value.kind === "choice") {
    return html`
      <label><span>${label}</span>
        <${Select} class="small" choices=${value.choices} value=${value.chosen} onChoose=${set} />
      </label>`;
  }
  const { number, min, max, step } = value;
  const within = (/** @type {number} */ wanted) => Math.min(Math.max(Math.round(wanted), min), max);
  // Quick clicks each add to the value as the one before has left it.
  const add = (/** @type {number} */ amount) => () =>
    session.edit((view) => {
      const { fields } = view.items.find((it) => it.id === item?.id) ?? view;
      const now = fields.find((it) => it.id === id)?.value;
      return editOf(within((now?.kind === "number" ? now.number : number) + amount));
    });
  const enter = (/** @type {{currentTarget: HTMLInputElement}} */ { currentTarget: input }) => {
    const entered = within(Number.isNaN(input.valueAsNumber) ? number : input.valueAsNumber);
    input.valueAsNumber = entered;
    set(entered);
  };
  // A field with a `value` would lose what is being typed in it at each render.
  return html`
    <span class="stepper">
      <span aria-hidden="true">${label}</span>
      <${RepeatButton} aria-label="${label}: less" action=${add(-step)}>−<//>
      <input key=${number} class="small" type="number" aria-label=${label} defaultValue=${number} onChange=${enter} />
      <${RepeatButton} aria-label="${label}: more" action=${add(step)}>+<//>
    </span>`;
}
