// What the editor's tests and its benchmark share.

import { until } from "./harness.js";

/** Reads the text and the selection from CodeMirror, after setting the selection if one is given. */
function readView(page, selection) {
  return page.getByRole("textbox", { name: "File" }).evaluate(async (content, wanted) => {
    const module = new URL("static/codemirror/codemirror-view.js", document.baseURI);
    const view = (await import(module)).EditorView.findFromDOM(content);
    if (wanted) view.dispatch({ selection: wanted });
    const { doc, selection } = view.state;
    return [doc.toString(), selection.main.from, selection.main.to];
  }, selection);
}

/** Gives the text of the file in view, and the two ends of its selection. */
export function textAndSelection(page) {
  return readView(page);
}

export async function fileText(page) {
  return (await readView(page))[0];
}

export async function selectText(page, anchor, head) {
  await page.getByRole("textbox", { name: "File" }).focus();
  await readView(page, { anchor, head });
}

/** Pastes over the whole file. A selection that only the DOM has is lost if CodeMirror redraws. */
export async function replaceText(page, text) {
  await selectText(page, 0, (await fileText(page)).length);
  await page.getByRole("textbox", { name: "File" }).evaluate((content, pasted) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", pasted);
    content.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
  }, text);
  await until("the text is replaced", async () => (await fileText(page)) === text);
}

/** Waits until the text in view passes a check, and gives it. */
export function textBecomes(page, check) {
  return until(`the text has ${check}`, async () => {
    const text = await fileText(page);
    return check(text) && text;
  });
}

/** Gives the place on the screen of a point of the level. */
export function onScreen(page, [x, y]) {
  return page.locator(".overlay").evaluate(
    (overlay, point) => {
      const { x, y } = new DOMPoint(point.x, point.y).matrixTransform(overlay.getScreenCTM());
      return [x, y];
    },
    { x, y },
  );
}

/** Takes a tool, and drags the mouse through points of the level. One point is a click. */
export async function stroke(page, tool, ...points) {
  await page.getByRole("button", { name: tool, exact: true }).click();
  const [first, ...rest] = await Promise.all(points.map((point) => onScreen(page, point)));
  await page.mouse.move(...first);
  await page.mouse.down();
  for (const point of rest) await page.mouse.move(...point, { steps: 3 });
  await page.mouse.up();
}

/** Gives the level's picture as an address, which changes if any pixel does. */
export function pixels(page) {
  return page.locator(".picture canvas").evaluate((canvas) => canvas.toDataURL());
}
