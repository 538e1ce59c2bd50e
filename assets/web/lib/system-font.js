// Draws text in the browser's own fonts, for the scripts that the client's pixel font lacks.

const context = document.createElement("canvas").getContext("2d", { willReadFrequently: true });

/**
 * Draws white text as large as fits, in the middle of a picture.
 * @param {string} text
 * @param {number} width
 * @param {number} height
 * @returns {Uint8ClampedArray} The pixels, with premultiplied alpha.
 */
export function drawText(text, width, height) {
  if (!context) return new Uint8ClampedArray();
  Object.assign(context.canvas, { width, height });
  const setSize = (/** @type {number} */ size) => {
    context.font = `600 ${size}px system-ui, sans-serif`;
  };
  const largest = height * 0.85;
  setSize(largest);
  setSize(largest * Math.max(0.8, Math.min(1, width / context.measureText(text).width)));
  Object.assign(context, { fillStyle: "white", textAlign: "center", textBaseline: "middle" });
  context.fillText(text, width / 2, height / 2, width);
  const { data } = context.getImageData(0, 0, width, height);
  return data.map((part, at) => (at % 4 === 3 ? part : (part * data[at | 3]) / 255));
}
