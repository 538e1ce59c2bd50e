// Calls to the server. Paths are relative, so pages work under a proxy's sub-path.

import { adminToken, isInstructor, labCode, playerSecret } from "./storage.js";
import { forgetAnswers, pushedAnswer, subscribe } from "./updates.js";

/** @import { Routes } from "./answers.js" */

let requests = 0;

/** @returns {number} How many requests the page has made. */
export function requestCount() {
  return requests;
}

/** A call that failed. The status is 0 if the server could not be reached. */
export class ApiError extends Error {
  /**
   * @param {number} status
   * @param {string} message
   * @param {unknown} [body] The answer, parsed if it is JSON.
   */
  constructor(status, message, body) {
    super(message);
    this.status = status;
    this.body = body;
  }
}

/**
 * @typedef {object} Call
 * @property {Record<string, string | number>} [params] The values of the route's `{names}`.
 * @property {Record<string, string | number | boolean | undefined>} [query]
 * @property {unknown} [json] A value to send as JSON.
 * @property {BodyInit} [body] Content to send unchanged.
 * @property {Record<string, string>} [headers] Headers that replace the stored secrets.
 * @property {boolean} [keepalive] Whether the request outlives the page.
 */

/**
 * Calls a route with the secrets that this tab holds, and returns its JSON answer. An answer that
 * the server is pushing needs no request.
 * @template {keyof Routes} Route
 * @param {Route} route A method and a path, such as `GET api/contests/{id}`.
 * @param {Call} [call]
 * @returns {Promise<Routes[Route]>}
 * @throws {ApiError}
 */
export async function api(route, call) {
  const [method, path] = route.split(" ");
  if (method !== "GET") return (await request(method, path, call).finally(forgetAnswers)).json();
  const { target, headers } = describeCall(path, call);
  const pushed = pushedAnswer(target, headers);
  if (pushed !== undefined) return JSON.parse(pushed);
  const answer = await (await request(method, path, call)).json();
  subscribe(target, headers);
  return answer;
}

/**
 * Fetches a file with the secrets that this tab holds, which a plain link could not carry.
 * @param {string} path
 * @param {Call} [call]
 * @returns {Promise<string>} An object URL, which the caller revokes.
 */
export async function fetchFile(path, call) {
  return URL.createObjectURL(await (await request("GET", path, call)).blob());
}

/**
 * Saves a file from the server in the user's downloads.
 * @param {string} fileName
 * @param {string} path
 * @param {Call} [call]
 * @returns {Promise<void>}
 */
export async function download(fileName, path, call) {
  saveFile(fileName, await fetchFile(path, call));
}

/**
 * @param {string} fileName
 * @param {string} href An object URL, which is revoked afterwards.
 */
export function saveFile(fileName, href) {
  Object.assign(document.createElement("a"), { href, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * @param {unknown} error
 * @returns {string} What to tell the user.
 */
export function errorMessage(error) {
  return error instanceof Error ? error.message : String(error);
}

/**
 * @param {unknown} error
 * @returns {boolean} Whether the server refused a code or a token.
 */
export function isUnauthorized(error) {
  return error instanceof ApiError && error.status === 401;
}

/** @returns {Record<string, string>} The headers that say who this tab is now. */
export function currentSecrets() {
  const bearer = isInstructor() ? `Bearer ${adminToken.get()}` : "";
  return { "X-Player": playerSecret(), Authorization: bearer };
}

/**
 * @param {string} path
 * @param {Call} [call]
 * @returns {{target: string, headers: Record<string, string>}} The target is a path and its query.
 */
export function describeCall(path, { params = {}, query = {}, json, headers } = {}) {
  const filled = path.replace(/\{(\w+)\}/g, (_, name) => encodeURIComponent(params[name]));
  const given = Object.entries(query).filter(([, value]) => value !== undefined);
  const search = new URLSearchParams(given.map(([name, value]) => [name, String(value)]));
  const allHeaders = {
    "X-Lab-Code": labCode.get(),
    ...currentSecrets(),
    "Content-Type": json === undefined ? "" : "application/json",
    ...headers,
  };
  // A mistyped code may hold characters that a header cannot.
  const sent = Object.entries(allHeaders).flatMap(([name, value]) =>
    value ? [[name, value.replace(/[^ -~]/g, "?")]] : [],
  );
  const separator = filled.includes("?") ? "&" : "?";
  const target = given.length > 0 ? `${filled}${separator}${search}` : filled;
  return { target, headers: Object.fromEntries(sent) };
}

/**
 * @param {string} method
 * @param {string} path
 * @param {Call} [call]
 * @returns {Promise<Response>}
 * @throws {ApiError}
 */
export async function request(method, path, call = {}) {
  const [{ target, headers }, { json, body }] = [describeCall(path, call), call];
  requests += 1;
  const response = await fetch(new URL(target, document.baseURI), {
    method,
    headers,
    keepalive: call.keepalive,
    body: json === undefined ? body : JSON.stringify(json),
  }).catch(() => {
    throw new ApiError(0, "The server cannot be reached.");
  });
  if (response.ok) return response;
  const isJson = response.headers.get("Content-Type")?.includes("json");
  /** @type {Pick<import("./answers.js").ApiError, "message">} */
  const answer = isJson ? await response.json() : { message: await response.text() };
  const message = answer.message || `The server said ${response.status}.`;
  throw new ApiError(response.status, message, answer);
}
