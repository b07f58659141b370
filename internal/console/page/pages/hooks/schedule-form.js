// Sets a schedule, once the server has shown its next dates.
import { command } from "../../core/api.js";
import { usePreview } from "../../core/resource.js";
import { html } from "../../core/view.js";
import { When } from "../../parts/basics.js";
import { Form } from "../../parts/dialog.js";
import { Field, Reason, useValues } from "../../parts/fields.js";
import { wallClock } from "../../text/format.js";
import { t, vocabulary } from "../../text/translate.js";
import { scheduleRoute } from "./schedule.js";
import { countAndUnit } from "./triggers.js";

const kindName = vocabulary({ every: "At an interval", at: "Once", cron: "On a cron line" });
const unitName = vocabulary({ seconds: "seconds", minutes: "minutes", hours: "hours", days: "days", weeks: "weeks", months: "months", years: "years" });
export const missedName = vocabulary({ once: "Run once", skip: "Skip them", all: "Run them all" });
export const overlapName = vocabulary({ skip: "Skip the date", queue: "Wait for it to end", cancel: "Cancel it and start again" });
export const countFromName = vocabulary({ start: "The start of the previous run", finish: "The end of the previous run" });

/** A date as a picker holds it, or undefined for one that only the server can read. @param {string} text */
function pickable(text) {
  const [, day, time = "00:00"] = text.match(/^(\d{4}-\d\d-\d\d)(?:[ T](\d\d:\d\d))?$/) ?? [];
  return text ? day && `${day}T${time}` : "";
}

/** @param {Api.Spec} spec @param {string} timezone */
function valuesOf({ every = "1 day", at = "", cron = "", start = "", ...spec }, timezone) {
  // An interval of several units stays as it is written, with no unit beside it.
  const { count, unit } = countAndUnit(every) ?? { count: every, unit: "" };
  return {
    kind: at ? "at" : cron ? "cron" : "every", count, unit, cron, at: pickable(at) ?? at, start: pickable(start) ?? start,
    timezone: spec.timezone ?? timezone, count_from: spec.count_from?.toLowerCase() ?? "start",
    missed: spec.missed?.toLowerCase() ?? "once", overlap: spec.overlap?.toLowerCase() ?? "skip", reason: "",
  };
}

/**
 * The server lays this over the schedule in force, where "none" clears a field.
 * @param {ReturnType<typeof valuesOf>} values
 * @returns {Api.Spec}
 */
function specOf({ kind, count, unit, cron, at, start, timezone, ...choices }) {
  /** @param {string} text */
  const typed = (text) => (pickable(text) ? text.replace("T", " ") : text.trim() || "none");
  /** @param {string} choice @param {string} usual */
  const unless = (choice, usual) => (choice === usual ? "none" : choice);
  return {
    every: kind === "every" ? `${count || 0} ${count === "1" ? unit.slice(0, -1) : unit}`.trim() : "none",
    at: kind === "at" ? typed(at) : "none",
    cron: kind === "cron" ? typed(cron) : "none",
    start: kind === "at" ? "none" : typed(start),
    count_from: kind === "every" ? unless(choices.count_from, "start") : "none",
    timezone: typed(timezone), missed: unless(choices.missed, "once"), overlap: unless(choices.overlap, "skip"),
  };
}

/** @param {{project: Api.Project, hook: Api.Hook, schedule?: Api.Schedule}} props */
export function ScheduleForm({ project, hook, schedule }) {
  const initial = valuesOf(schedule?.spec ?? {}, project.timezone);
  const [values, bind] = useValues(initial);
  const { kind, reason } = values;
  const spec = specOf(values);
  const dates = usePreview(scheduleRoute(project.name, hook.name, "next"), { spec, count: 5 });
  const unfinished = kind !== "every" && !values[kind === "at" ? "at" : "cron"];
  /** @param {keyof typeof values} key */
  const field = (key) => bind(key, `spec.${key}`);
  /** @param {"at" | "start"} key */
  const dateField = (key) => ({ ...field(key), type: pickable(initial[key]) === undefined ? "text" : "datetime-local" });
  const submit = () => command(scheduleRoute(project.name, hook.name, "set"), { spec, reason }).then(() => t("Schedule saved"));

  return html`
    <${Form} title=${t("Schedule of {hook}", { hook: `${project.name}/${hook.name}` })} verb=${t("Save the schedule")} submit=${submit}
      problem=${unfinished ? undefined : dates.problem} disabled=${dates.pending || !dates.data}
      preview=${html`<${NextDates} dates=${dates.data?.items} pending=${dates.pending} zone=${values.timezone || project.timezone} />`}>
      <${Field} ...${bind("kind")} label=${t("Run it")} choices=${kindName.choices()} />
      ${kind === "every" && html`
        <div class="pair">
          <${Field} ...${bind("count", "spec.every")} label=${t("Every")} type=${initial.unit ? "number" : "text"} min="1" required />
          ${initial.unit && html`<${Field} ...${bind("unit")} label=${t("Unit")} choices=${unitName.choices()} />`}
        </div>`}
      ${kind === "cron" && html`<${Field} ...${field("cron")} label=${t("Cron line")} placeholder="0 9 * * 1-5" hint=${t("Minute, hour, day, month, weekday.")} />`}
      ${kind === "at"
        ? html`<${Field} key="at" ...${dateField("at")} label=${t("Date and time")} />`
        : html`<${Field} key="start" ...${dateField("start")} label=${t("Starting on (optional)")}
            hint=${kind === "every" && t("Later dates are counted from this one. Without it, the first run is one interval from now.")} />`}
      <${Field} ...${field("timezone")} label=${t("Time zone")} list="zones" />
      <datalist id="zones">${["UTC", ...Intl.supportedValuesOf("timeZone")].map((zone) => html`<option value=${zone} />`)}</datalist>
      <details>
        <summary>${t("More options")}</summary>
        <${Field} ...${field("missed")} label=${t("After dates were missed")} choices=${missedName.choices()} />
        <${Field} ...${field("overlap")} label=${t("If the previous run has not ended")} choices=${overlapName.choices()} />
        ${kind === "every" && html`<${Field} ...${field("count_from")} label=${t("Count the interval from")} choices=${countFromName.choices()} />`}
      </details>
      <${Reason} ...${bind("reason")} />
    <//>`;
}

/** @param {{dates?: Api.Time[], pending: boolean, zone: string}} props */
const NextDates = ({ dates = [], pending, zone }) => html`
  <aside class="preview" aria-live="polite" aria-busy=${pending}>
    <h3>${t("Next dates")}</h3>
    <p class="muted">${dates.length ? t("In the time of {zone}", { zone }) : t("They appear once the form is complete.")}</p>
    <ol class="dates">${dates.map((time) => html`<li><b>${wallClock(time)}</b><${When} at=${time} /></li>`)}</ol>
  </aside>`;
