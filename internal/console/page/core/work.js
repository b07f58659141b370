// What jobs and batches have in common.
import { titleText } from "../text/recorded.js";

/** @param {{state: string}} work */
export const hasEnded = (work) => ["succeeded", "failed", "cancelled"].includes(work.state);

/**
 * @param {Api.Work} work
 * @returns {work is Api.Batch}
 */
export const isBatch = (work) => work.id.startsWith("b");

/** @param {Api.Tally} tally */
export const endedIn = (tally) => tally.succeeded + tally.failed + tally.cancelled;

/** How far it has come, from 0 to 1. @param {Api.Work} work */
export function fractionOf(work) {
  if (work.state === "succeeded") return 1;
  return Math.max(work.progress / 100, isBatch(work) && work.total ? endedIn(work) / work.total : 0);
}

/** @param {Api.Work} work */
export const hooksOf = (work) => (isBatch(work) ? work.hooks.join(", ") : /** @type {Api.Job} */ (work).hook);

/** The start of an input or a result. @param {unknown} value */
export const excerpt = (value) => (typeof value === "string" ? value : JSON.stringify(value)).slice(0, 200);

/** What it is about: its title, unless that only repeats its hook, or else its input. @param {Api.Work & {input?: unknown}} work */
export function subjectOf(work) {
  if (work.title && work.title !== hooksOf(work)) return titleText(work);
  return work.input == null ? "" : excerpt(work.input);
}

/** The selection of one job, or of a batch's jobs. @param {string} id @returns {Api.Selection} */
export const selectionOf = (id) => (id.startsWith("b") ? { batch: id } : { ids: [id] });
