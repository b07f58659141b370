// The address: "#/page/id?filter=value".
import { query } from "./api.js";
import { Signal } from "./signal.js";

/** @typedef {Record<string, string | undefined>} Filters */

/** The token of a sign-in link. It never stays in the address or the history. */
export const linkedToken = new Signal("");

function read() {
  const secret = new URLSearchParams(location.hash.slice(1)).get("token");
  if (location.hash.startsWith("#token=")) {
    history.replaceState(null, "", "#/activity");
    if (secret) linkedToken.set(secret);
  }
  const [, page, id = "", search = ""] = location.hash.match(/^#\/([^/?]+)\/?([^?]*)\??(.*)/) ?? ["", "activity"];
  /** @type {Filters} */
  const filters = Object.fromEntries(new URLSearchParams(search));
  return { page, id, filters };
}

export const route = new Signal(read());
addEventListener("hashchange", () => route.set(read()));

/**
 * @param {string} page
 * @param {Filters} [filters]
 */
export const link = (page, filters = {}) => `#/${page}${query(filters)}`;

/** The page of a job or of a batch. @param {string} id */
export const workLink = (id) => link(`${id.startsWith("b") ? "batches" : "jobs"}/${encodeURIComponent(id)}`);

/**
 * This page with other filters. A list goes back to its start, unless a cursor is given.
 * @param {Filters} changes
 */
export function refined(changes) {
  const { page, id, filters } = route.value;
  return link(id ? `${page}/${id}` : page, { ...filters, cursor: undefined, ...changes });
}

/** @param {string} href */
export function go(href) {
  location.hash = href;
}
