// Calls to the server. Paths are relative, so pages work under a proxy's sub-path.

import { adminToken, labCode, playerSecret } from "./secrets.js";

/** A call that failed. Its status is 0 if the server could not be reached. */
export class ApiError extends Error {
  /**
   * @param {number} status
   * @param {string} message
   * @param {any} [body] The answer, parsed if it is JSON.
   */
  constructor(status, message, body) {
    super(message);
    this.status = status;
    this.body = body;
  }
}

/**
 * @typedef {object} Call
 * @property {string} [method] GET, or POST if there is something to send.
 * @property {unknown} [json] Sent as JSON.
 * @property {BodyInit} [body] Sent as it is.
 * @property {Record<string, string>} [headers] In place of the remembered secrets.
 */

/**
 * Calls a route with the secrets that this tab holds.
 * @param {string} path Such as `api/rooms`.
 * @param {Call} [call]
 * @returns {Promise<Response>}
 * @throws {ApiError}
 */
export async function request(path, { method, json, body, headers } = {}) {
  const all = {
    "X-Lab-Code": labCode.get(),
    "X-Player": playerSecret(),
    Authorization: adminToken.get() && `Bearer ${adminToken.get()}`,
    "Content-Type": json === undefined ? "" : "application/json",
    ...headers,
  };
  const content = json === undefined ? body : JSON.stringify(json);
  const response = await fetch(path, {
    method: method ?? (content === undefined ? "GET" : "POST"),
    // A mistyped code may hold characters that a header cannot.
    headers: Object.entries(all).flatMap(([name, value]) =>
      value ? [/** @type {[string, string]} */ ([name, value.replace(/[^ -~]/g, "?")])] : [],
    ),
    body: content,
  }).catch(() => {
    throw new ApiError(0, "The server cannot be reached.");
  });
  if (response.ok) return response;
  const answer = await parsed(response);
  const message = answer?.message ?? (typeof answer === "string" && answer);
  throw new ApiError(response.status, message || `The server said ${response.status}.`, answer);
}

/**
 * Calls a route and gives its answer, parsed if it is JSON.
 * @param {string} path
 * @param {Call} [call]
 * @returns {Promise<any>}
 * @throws {ApiError}
 */
export async function api(path, call) {
  return parsed(await request(path, call));
}

/**
 * Saves a route's answer as a file. A plain link could not carry the secrets.
 * @param {string} path
 * @param {string} fileName
 * @returns {Promise<void>}
 */
export async function download(path, fileName) {
  const href = URL.createObjectURL(await (await request(path)).blob());
  Object.assign(document.createElement("a"), { href, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * @param {unknown} error
 * @returns {string} What to tell the user.
 */
export function explain(error) {
  return error instanceof Error ? error.message : String(error);
}

/**
 * @param {Response} response
 * @returns {Promise<any>}
 */
function parsed(response) {
  const isJson = response.headers.get("Content-Type")?.includes("json");
  return isJson ? response.json() : response.text();
}
