// Calls to the HTTP API.
import { Channel, Signal } from "./signal.js";

/** The secret that every call carries. */
export const token = new Signal("");
/** Fires when the server no longer accepts the token. @type {Channel<void>} */
export const rejected = new Channel();
/** Fires when this page has changed something on the server. @type {Channel<void>} */
export const changed = new Channel();

/** A refusal. Its status is 0 when the server could not be reached. */
export class Problem extends Error {
  /**
   * @param {number} status
   * @param {string} [detail]
   * @param {string} [field] the request field at fault
   */
  constructor(status, detail = "", field = "") {
    super(detail);
    this.status = status;
    this.field = field;
  }

  /** @param {unknown} error */
  static of(error) {
    return error instanceof Problem ? error : new Problem(0);
  }
}

/**
 * Builds a path from a template, escaping each value.
 * @param {TemplateStringsArray} parts
 * @param {...string} values
 */
export const path = (parts, ...values) => String.raw(parts, ...values.map(encodeURIComponent));

/**
 * Builds "?a=1", leaving out what is empty.
 * @param {Record<string, string | number | boolean | string[] | undefined>} values
 */
export function query(values) {
  const given = Object.entries(values).flatMap(([name, value]) => (value ? [[name, String(value)]] : []));
  return given.length ? `?${new URLSearchParams(given)}` : "";
}

/** @param {string} route */
export const address = (route) => new URL(`api/v1${route}`, document.baseURI);

/**
 * Returns a successful response, or throws a Problem.
 * @param {string} route
 * @param {RequestInit} [options]
 */
export async function request(route, options) {
  const secret = token.value;
  const response = await fetch(address(route), { ...options, headers: { Authorization: `Bearer ${secret}` } }).catch(() => {
    throw new Problem(0);
  });
  if (response.ok) return response;
  if (response.status === 401 && secret === token.value) rejected.emit();
  const refusal = await response.json().catch(() => ({}));
  throw new Problem(response.status, refusal.detail, refusal.errors?.[0]?.location);
}

/**
 * Parses JSON, keeping every digit of the integers that a number cannot hold.
 * @param {string} text
 */
export function parse(text) {
  /** @type {(key: string, value: unknown, context?: {source: string}) => unknown} */
  const keepDigits = (_, value, context) =>
    context && Number.isInteger(value) && !Number.isSafeInteger(value) ? /** @type {any} */ (JSON).rawJSON(context.source) : value;
  return JSON.parse(text, /\d{16}/.test(text) ? keepDigits : undefined);
}

/**
 * Reads something. With a body, it asks a question that changes nothing, such as a dry run.
 * @param {string} route
 * @param {object} [body]
 * @param {AbortSignal} [signal]
 */
export async function ask(route, body, signal) {
  const response = await request(route, { method: body ? "POST" : "GET", body: body && JSON.stringify(body), signal });
  return parse(await response.text());
}

/**
 * Changes something.
 * @param {string} route
 * @param {object} body
 */
export async function command(route, body) {
  const answer = await ask(route, body);
  changed.emit();
  return answer;
}

/**
 * Hands a file to the browser. A plain link could not carry the token.
 * @param {string} name
 * @param {Blob} content
 */
export function save(name, content) {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
