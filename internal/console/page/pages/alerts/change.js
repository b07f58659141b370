// What a change changed, in the words of the forms that make one.
import { outcomeText } from "../../text/recorded.js";
import { t, vocabulary } from "../../text/translate.js";
import { roleName, settingName, settingValue } from "../../text/words.js";
import { countFromName, missedName, overlapName } from "../hooks/schedule-form.js";
import { describeSpec } from "../hooks/triggers.js";

const scheduleKey = vocabulary({
  every: "Interval", at: "Date and time", cron: "Cron line", start: "First run", timezone: "Time zone",
  missed: "After dates were missed", overlap: "If the previous run has not ended", count_from: "Count the interval from",
});

/** @type {Record<string, (value: string) => string>} */
const SCHEDULE_VALUES = { every: (every) => describeSpec({ every }), missed: missedName, overlap: overlapName, count_from: countFromName };

/** @param {string} key @param {string} value */
const scheduleValue = (key, value) => (value === "none" ? "–" : (SCHEDULE_VALUES[key]?.(value) ?? value));

/**
 * The server writes a change of settings as "concurrency: 3 → 2; rate: none → 5/1s".
 * @param {{action: string, detail?: string}} change
 */
export function changeText({ action, detail = "" }) {
  if (action.startsWith("jobs.")) return outcomeText(detail);
  if (action.startsWith("token.")) return roleName(detail);
  const ofSchedule = action.startsWith("schedule.");
  return detail.split("; ").map((part) => {
    const [, key, ...values] = part.match(/^([\w.]+): (.*) → (.*)$/) ?? [];
    if (!key) return part;
    const worded = values.map((value) => (ofSchedule ? scheduleValue(key, value) : settingValue(value)));
    return t("{sentence}: {detail}", { sentence: ofSchedule ? scheduleKey(key) : settingName(key), detail: worded.join(" → ") });
  }).join(" · ");
}
