// Has the server push the answers that a page keeps asking for. Without the socket, the page's
// calls simply go to the server.

const PROTOCOL = "labcade.v1.updates";
const PUSHED_PATHS =
  /^api\/(lab|games|student-games|coursework|rooms|replays|leaderboard|contests(\/\w+)?|admin\/(overview|results|ledger|offers|packs|contests(\/\w+(\/marks|\/forfeits)?)?))(\?|$)/;
const MAX_SUBSCRIPTIONS = 16;
/** An answer that the page has not read for this long is no longer wanted. */
const UNUSED_MS = 15_000;
/** The server speaks at least every ten seconds. */
const SILENCE_MS = 25_000;
const RECONNECT_MS = 10_000;

/**
 * @typedef {object} Subscription
 * @property {number} id
 * @property {string} path
 * @property {Record<string, string>} headers
 * @property {number} usedAt
 * @property {string} [json] The latest answer.
 */

/** @type {Map<string, Subscription>} */
const subscriptions = new Map();
/** @type {WebSocket | undefined} */
let socket;
let lastId = 0;
let heardAt = 0;
let closedAt = -RECONNECT_MS;
let isSendDue = false;
/** @type {(() => void) | undefined} */
let listener;

/**
 * Turns pushing on. `onChange` is called whenever a pushed answer changes or stops being known.
 * @param {() => void} onChange
 */
export function onUpdate(onChange) {
  if (!listener) setInterval(dropUnused, UNUSED_MS / 3);
  listener = onChange;
}

/**
 * @param {string} path A path with its query.
 * @param {Record<string, string>} headers
 * @returns {string | undefined} The answer as JSON, if the server is pushing it.
 */
export function pushedAnswer(path, headers) {
  const subscription = subscriptions.get(keyOf(path, headers));
  if (subscription) subscription.usedAt = performance.now();
  return subscription?.json;
}

/**
 * Asks for an answer to be pushed from now on, if it is one that the server pushes.
 * @param {string} path A path with its query.
 * @param {Record<string, string>} headers
 */
export function subscribe(path, headers) {
  const key = keyOf(path, headers);
  if (!listener || !PUSHED_PATHS.test(path) || performance.now() < closedAt + RECONNECT_MS) return;
  // A search costs the server far more than a list does.
  if (/[?&](q=[^&]|before=)/.test(path)) return;
  if (subscriptions.has(key) || subscriptions.size >= MAX_SUBSCRIPTIONS) return;
  subscriptions.set(key, { id: ++lastId, path, headers, usedAt: performance.now() });
  sendSoon();
}

/** Forgets every pushed answer, so that the next call sees a change that the page has just made. */
export function forgetAnswers() {
  subscriptions.clear();
}

/**
 * @param {string} path
 * @param {Record<string, string>} headers
 */
function keyOf(path, headers) {
  return JSON.stringify([path, headers]);
}

/** A page's first calls come together, and so share one message. */
function sendSoon() {
  if (isSendDue) return;
  isSendDue = true;
  setTimeout(() => {
    isSendDue = false;
    socket ??= connect();
    const subscribe = [...subscriptions.values()].map(({ id, path, headers }) => ({
      id,
      path,
      headers,
    }));
    if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify({ subscribe }));
  }, 100);
}

function connect() {
  const opened = new WebSocket(
    new URL("ws", document.baseURI).href.replace(/^http/, "ws"),
    PROTOCOL,
  );
  heardAt = performance.now();
  opened.onopen = sendSoon;
  opened.onclose = disconnect;
  opened.onmessage = ({ data }) => {
    heardAt = performance.now();
    const { id, status, body } = JSON.parse(data);
    for (const [key, subscription] of subscriptions) {
      if (subscription.id !== id) continue;
      if (status === 200) subscription.json = JSON.stringify(body);
      else subscriptions.delete(key);
      listener?.();
    }
  };
  return opened;
}

function disconnect() {
  if (!socket) return;
  Object.assign(socket, { onopen: null, onclose: null, onmessage: null }).close();
  const hadAnswers = subscriptions.size > 0;
  [socket, closedAt] = [undefined, performance.now()];
  forgetAnswers();
  if (hadAnswers) listener?.();
}

function dropUnused() {
  const [now, count] = [performance.now(), subscriptions.size];
  for (const [key, { usedAt }] of subscriptions) {
    if (usedAt + UNUSED_MS < now) subscriptions.delete(key);
  }
  if (heardAt + SILENCE_MS < now || subscriptions.size === 0) disconnect();
  else if (subscriptions.size < count) sendSoon();
}
