// The API's codes, in words.
import { language } from "../core/preferences.js";
import { capitalised } from "./format.js";
import { t, vocabulary } from "./translate.js";

export const stateName = vocabulary({
  queued: "Queued", running: "Running", cancelling: "Cancelling", succeeded: "Succeeded", failed: "Failed", cancelled: "Cancelled",
});

/** The states of attempts, queues, schedules and alerts. */
export const conditionName = vocabulary({
  throttled: "Throttled", transient: "Temporary failure", blocked: "Blocked", permanent: "Failed", interrupted: "Interrupted",
  idle: "Idle", waiting: "Waiting", held: "Held", paused: "Paused", skipped: "Skipped", finished: "Finished",
  open: "Open", cleared: "Cleared", partial: "Partial", stale: "Stale",
});

export const triggerName = vocabulary({
  push: "Push", schedule: "Schedule", backfill: "Backfill", run: "Test run", submit: "Submitted", alert: "Alert",
  spawn: "Spawned", then: "After success", on_cancel: "Clean-up", on_failure: "After failure",
});

export const actionName = vocabulary({
  run: "Command", http: "HTTP call", agent: "Agent", index: "Vector index", notify: "Notification", go: "Go function",
});

export const settingName = vocabulary({
  concurrency: "At the same time", min_delay: "Delay between starts", rate: "Rate", budget: "Budget",
  "per_key.concurrency": "At the same time, per key", "per_key.min_delay": "Delay, per key", adaptive: "Learns the pace",
});

export const settingValue = vocabulary({ none: "No limit", true: "Yes", false: "No" });

export const roleName = vocabulary({ viewer: "Viewer", operator: "Operator", admin: "Admin" });

export const kindName = vocabulary({ hook: "Hook", queue: "Queue", schedule: "Schedule", repo: "Repository" });

export const auditName = vocabulary({
  "jobs.cancel": "Cancelled jobs", "jobs.retry": "Retried jobs",
  "queue.set": "Changed limits", "queue.pause": "Paused a queue", "queue.resume": "Resumed a queue", "queue.reset": "Reset a queue",
  "schedule.set": "Changed a schedule", "schedule.pause": "Paused a schedule", "schedule.resume": "Resumed a schedule",
  "schedule.reset": "Reset a schedule", "hook.set": "Changed a hook",
  "token.create": "Created a token", "token.revoke": "Revoked a token",
});

/** "4.2 a second", in a unit that keeps the figure at 1 or more. @param {number} perSecond */
export function pace(perSecond) {
  if (perSecond >= 1) return t("{n} a second", { n: perSecond });
  if (perSecond >= 1 / 60) return t("{n} a minute", { n: perSecond * 60 });
  if (perSecond >= 1 / 3600) return t("{n} an hour", { n: perSecond * 3600 });
  return t("{n} a day", { n: perSecond * 86400 });
}

/** What each field takes. @type {Record<string, import("./translate.js").Message>} */
const WANTED = {
  "settings.concurrency": "Give a whole number, from 1.", "settings.per_key.concurrency": "Give a whole number, from 1.",
  "settings.min_delay": "Give a number and its unit: ms, s, m, h or d.", "settings.per_key.min_delay": "Give a number and its unit: ms, s, m, h or d.",
  "settings.rate": "Give a number, a slash and a duration.", "settings.budget": "Give a number, a slash and a duration.",
  "spec.every": "This interval cannot be used.", "spec.at": "Give a date that is still to come.", "spec.start": "This date cannot be used.",
  "spec.cron": "This cron line cannot be used.", "spec.timezone": "Pick a time zone from the list, such as Europe/Paris.",
  since: "Give a start that comes before the end.", branches: "One of these branches cannot be used.",
};

/**
 * Why a call failed. The server says exactly what is wrong with a value, but only in English.
 * @param {import("../core/api.js").Problem} problem
 */
export function problemText({ status, message, field }) {
  if (status === 0) return t("The server cannot be reached.");
  if (status === 401) return t("This token is not accepted. It may be mistyped, or have been revoked.");
  if (status === 403) return t("Your token does not allow this.");
  if (status >= 500 && !message) return t("The server is not available.");
  if (language.value !== "en" && Object.hasOwn(WANTED, field)) return t(WANTED[field]);
  // The reason stands beside its field, which users know by its label.
  return capitalised(field ? message.replace(/^[\w.]+: /, "") : message);
}
