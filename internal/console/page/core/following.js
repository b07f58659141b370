// The work that the user follows. It is stored while any of it is in hand, so that a reload shows it at once.
import { Signal } from "./signal.js";
import { checkStatus, connection, pin, updates } from "./socket.js";
import { recall, remember } from "./storage.js";
import { hasEnded, isBatch } from "./work.js";

const KEY = `ecluse.following.v1${location.pathname}`;
const MAX_FOLLOWED = 50;
const LOOK_INTERVAL = 5000;

/**
 * Work is stale until the server has confirmed it on the present connection.
 * @typedef {{work: Api.Work, stale: boolean}} Followed
 * @type {Signal<Followed[]>}
 */
export const followed = new Signal([]);

const TEXTS = ["id", "project", "trigger", "state", "title", "hook", "step", "message"];
const TALLY = ["total", "queued", "running", "succeeded", "failed", "cancelled"];

/** What a bar needs, and no input, result or error. @param {Api.Work} work */
const summary = (work) =>
  Object.fromEntries(Object.entries(work).filter(([name]) => [...TEXTS, ...TALLY, "progress", "hooks"].includes(name)));

/** @param {any} work */
const isSummary = (work) =>
  /^[jb][1-9a-z][0-9a-z]{0,11}$/.test(work.id) &&
  TEXTS.every((name) => typeof (work[name] ?? "") === "string") &&
  ["progress", ...(isBatch(work) ? TALLY : [])].every((name) => Number.isFinite(work[name])) &&
  (!isBatch(work) || work.hooks.every((/** @type {unknown} */ hook) => typeof hook === "string"));

/** @returns {Api.Work[]} */
function stored() {
  const items = recall(KEY, /** @returns {value is Api.Work[]} */ (value) => value.length <= MAX_FOLLOWED && value.every(isSummary));
  return /** @type {any[]} */ ((items ?? []).map(summary));
}

/** @param {Followed[]} items */
function keep(items) {
  followed.set(items);
  remember(KEY, items.every(({ work }) => hasEnded(work)) ? undefined : items.map(({ work }) => summary(work)));
}

/** Follows a job or batch. What had ended makes room for it. @param {Api.Work} work */
export function follow(work) {
  const others = followed.value.filter((item) => item.work.id !== work.id && !hasEnded(item.work));
  keep([{ work, stale: false }, ...others].slice(0, MAX_FOLLOWED));
}

/** @param {string} id */
export const unfollow = (id) => keep(followed.value.filter(({ work }) => work.id !== id));

export const stopFollowing = () => keep([]);

/** Takes up what the last visit, or another tab, has stored. */
export function resumeFollowing() {
  const known = new Map(followed.value.map((item) => [item.work.id, item]));
  const items = stored();
  followed.set(items.length
    ? items.map((work) => known.get(work.id) ?? { work, stale: true })
    : followed.value.filter(({ work }) => hasEnded(work)));
}
addEventListener("storage", ({ key }) => key === KEY && resumeFollowing());

updates.listen(({ jobs, batches, unknown = [] }) => {
  const news = new Map([...jobs, ...batches].map((work) => [work.id, work]));
  if (!followed.value.some(({ work }) => news.has(work.id) || unknown.includes(work.id))) return;
  keep(followed.value
    .filter(({ work }) => !unknown.includes(work.id))
    .map((item) => {
      const work = news.get(item.work.id);
      return work ? { work, stale: false } : item;
    }));
});

connection.listen((state) => {
  if (state === "lost") followed.set(followed.value.map(({ work }) => ({ work, stale: !hasEnded(work) })));
});

let pinned = { ids: "", drop: () => {} };
followed.listen((items) => {
  const ids = items.filter(({ work, stale }) => stale || !hasEnded(work)).map(({ work }) => work.id);
  if (ids.join() === pinned.ids) return;
  pinned.drop();
  pinned = { ids: ids.join(), drop: ids.length ? pin(ids) : () => {} };
});

// Work that sits at 0% from one look to the next may only seem to: the server is asked.
let atZero = new Set();
setInterval(() => {
  const before = atZero;
  atZero = new Set(followed.value.filter(({ work }) => !hasEnded(work) && work.progress === 0).map(({ work }) => work.id));
  if (connection.value === "live" && [...atZero].some((id) => before.has(id))) checkStatus();
}, LOOK_INTERVAL);
