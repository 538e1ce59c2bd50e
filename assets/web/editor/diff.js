// Compares two texts line by line.

/**
 * @typedef {object} DiffLine
 * @property {"same" | "removed" | "added"} kind
 * @property {string} text
 * @property {number} number Its number in the first text if it was removed, and else in the second.
 */

/** Past this many pairs of lines, all between the first and the last change counts as changed. */
const MAX_PAIRS = 16_000_000;

/**
 * Counts the items that two sequences share at their start, and then at their end.
 * @param {ArrayLike<string>} a
 * @param {ArrayLike<string>} b
 * @returns {[number, number]}
 */
export function commonEnds(a, b) {
  const most = Math.min(a.length, b.length);
  let [start, end] = [0, 0];
  while (start < most && a[start] === b[start]) start += 1;
  while (start + end < most && a[a.length - 1 - end] === b[b.length - 1 - end]) end += 1;
  return [start, end];
}

/**
 * @param {string} before
 * @param {string} after
 * @returns {DiffLine[]} Every line of both. The kind of line end makes no difference.
 */
export function diffLines(before, after) {
  const [a, b] = [before, after].map((text) => (text ? text.split(/\r\n?|\n/) : []));
  const [start, end] = commonEnds(a, b);
  const [endOfA, endOfB] = [a.length - end, b.length - end];
  const common = longestCommon(a.slice(start, endOfA), b.slice(start, endOfB));
  /** @type {DiffLine[]} */
  const lines = [];
  for (let [i, j] = [0, 0]; i < a.length || j < b.length; ) {
    const isShared = i < start || (i >= endOfA && j >= endOfB);
    if (isShared || (i < endOfA && j < endOfB && a[i] === b[j])) {
      lines.push({ kind: "same", text: b[j], number: j + 1 });
      [i, j] = [i + 1, j + 1];
    } else if (
      j >= endOfB ||
      (i < endOfA && common(i - start + 1, j - start) >= common(i - start, j - start + 1))
    ) {
      lines.push({ kind: "removed", text: a[i], number: ++i });
    } else {
      lines.push({ kind: "added", text: b[j], number: ++j });
    }
  }
  return lines;
}

/**
 * @param {string[]} a
 * @param {string[]} b
 * @returns {(i: number, j: number) => number} The length of the longest common subsequence of the
 *   lines from these two on.
 */
function longestCommon(a, b) {
  if (a.length * b.length > MAX_PAIRS) return () => 0;
  const width = b.length + 1;
  const table = new Uint16Array((a.length + 1) * width);
  for (let i = a.length - 1; i >= 0; i -= 1) {
    for (let j = b.length - 1; j >= 0; j -= 1) {
      const at = i * width + j;
      table[at] =
        a[i] === b[j] ? table[at + width + 1] + 1 : Math.max(table[at + width], table[at + 1]);
    }
  }
  return (i, j) => table[i * width + j];
}
