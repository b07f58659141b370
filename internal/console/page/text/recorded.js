// The texts that the server has stored in English, with no code beside them.
import { t } from "./translate.js";
import { conditionName, kindName, stateName, triggerName } from "./words.js";

/** The values that are themselves codes. @type {Record<string, (code: string) => string>} */
const CODES = { kind: kindName, condition: conditionName, trigger: triggerName };

/**
 * Makes a function that translates a text written from one of these templates, and leaves any other as it is.
 * @param {import("./translate.js").Message[]} templates the first to match wins
 */
function reader(templates) {
  const patterns = templates.map((template) => new RegExp(`^${template.replace(/\{(\w+)\}/g, "(?<$1>.+?)")}$`));
  /** @param {string} text */
  return (text) => {
    const index = patterns.findIndex((pattern) => pattern.test(text));
    if (index < 0) return text;
    const values = Object.entries(patterns[index].exec(text)?.groups ?? {});
    return t(templates[index], Object.fromEntries(values.map(([name, value]) => [name, CODES[name]?.(value).toLowerCase() ?? value])));
  };
}

const backfillTitle = reader([
  "{repos} since {from} until {to}", "{repos} since {from}", "{repos}, all history until {to}", "{repos}, all history",
]);
const pushTitle = reader(["{refs} and {count} more"]);
const alertTitle = reader(["{kind} {name}: alert {condition}"]);

/** A job's title may be a commit's subject, which is never touched. @param {Api.Work} work */
export function titleText({ id, trigger, title = "" }) {
  if (trigger === "alert") return alertTitle(title);
  if (id.startsWith("j") && trigger !== "then") return title;
  return trigger === "push" ? pushTitle(title) : backfillTitle(title);
}

/** Écluse's own reasons for a failed attempt. */
export const errorText = reader([
  "timed out after {time}", "the ecluse process that ran this attempt died",
  "interrupted: ecluse was stopping", "interrupted: the node lost touch with the database",
]);

/** What a cancel or a retry came to. */
export const outcomeText = reader(["{removed} removed, {stopped} stopped, {finished} already finished", "{count} retried"]);

const criterion = reader([
  "every job", "{count} more", "batch {id}", "trigger {trigger}", "since {from}", "until {to}", "the newest {count}",
]);

/** The jobs that a cancel or a retry selected. @param {string} text */
export const selectionText = (text) =>
  text.split(", ").map((part) => (/^[a-z]+$/.test(part) ? conditionName(stateName(part)).toLowerCase() : criterion(part))).join(", ");
