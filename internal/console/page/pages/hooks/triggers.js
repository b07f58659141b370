// What starts a hook, in words.
import { html } from "../../core/view.js";
import { Icon } from "../../parts/icon.js";
import { t } from "../../text/translate.js";

/** @type {Record<string, import("../../text/translate.js").Message>} */
const EVERY = {
  seconds: "Every second|Every {n} seconds", minutes: "Every minute|Every {n} minutes", hours: "Every hour|Every {n} hours",
  days: "Every day|Every {n} days", weeks: "Every week|Every {n} weeks", months: "Every month|Every {n} months",
  years: "Every year|Every {n} years",
};

/**
 * Splits an interval that is one count and one unit, such as "2 weeks", "90m" or "daily".
 * @param {string} every
 */
export function countAndUnit(every) {
  const [, count, word] = every.trim().toLowerCase().match(/^(\d*) *([a-z]+)$/) ?? [];
  const stem = word === "daily" ? "day" : word?.replace(/ly$/, "");
  const unit = Object.keys(EVERY).find((name) => stem && name.startsWith(stem));
  return unit ? { count: count || "1", unit } : undefined;
}

/** @param {Api.Spec} spec */
export function describeSpec({ every, at = "", cron }) {
  if (cron) return t("On the cron line {cron}", { cron });
  if (!every) return t("Once, on {date}", { date: at });
  const interval = countAndUnit(every);
  return interval ? t(EVERY[interval.unit], { n: Number(interval.count) }) : t("Every {interval}", { interval: every });
}

/** @param {{hook: Api.Hook, hooks: Api.Hook[], schedule?: Api.Schedule}} props */
export function Triggers({ hook, hooks, schedule }) {
  /** @type {(key: "then" | "on_cancel" | "on_failure") => string} */
  const causes = (key) => hooks.filter((other) => other[key] === hook.name).map(({ name }) => name).join(", ");
  const lines = [
    ["branch", hook.triggers.includes("push") && t("On a push")],
    ["calendar", schedule && describeSpec(schedule.spec)],
    ["alerts", hook.triggers.includes("alert") && t("On an alert")],
    ["succeeded", causes("then") && t("After {hooks} succeeds", { hooks: causes("then") })],
    ["cancelled", causes("on_cancel") && t("After {hooks} is cancelled", { hooks: causes("on_cancel") })],
    ["failed", causes("on_failure") && t("After {hooks} fails", { hooks: causes("on_failure") })],
  ].filter(([, text]) => text);
  return (lines.length ? lines : [["play", t("On request")]]).map(([icon, text]) => html`<p class="cause"><${Icon} name=${icon} />${text}</p>`);
}
