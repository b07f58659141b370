// Batches and jobs, with their filters.
import { query } from "../../core/api.js";
import { useResource } from "../../core/resource.js";
import { go, link, refined } from "../../core/router.js";
import { mayOperate } from "../../core/session.js";
import { html, useLayoutEffect, useRef } from "../../core/view.js";
import { Empty, Figures } from "../../parts/basics.js";
import { Filter, Heading, ProjectFilter, Tabs } from "../../parts/page.js";
import { t } from "../../text/translate.js";
import { stateName, triggerName } from "../../text/words.js";
import { WorkList } from "./list.js";

/** @import { Filters } from "../../core/router.js" */

/** @param {import("../../app.js").PageProps} props */
export function ActivityPage({ filters, projects }) {
  const kind = filters.view === "jobs" ? "jobs" : "batches";
  const selection = selectionFrom(filters, kind);
  const filtered = Object.values(selection).some(Boolean);
  const hooks = projects.filter(({ name }) => name === (filters.project ?? name)).flatMap((project) => project.hooks.map(({ name }) => name));
  const clear = html`<a class="button quiet" href=${link("activity", { view: filters.view })}>${t("Clear the filters")}</a>`;
  const start = mayOperate() && html`<a class="button primary" href=${link("hooks", { project: filters.project })}>${t("Test a hook")}</a>`;

  return html`
    <${Heading} title=${t("Activity")} about=${t("What is running, what is waiting, and how it ended.")} />
    <${Overview} project=${filters.project} />
    <div class="toolbar">
      <${Tabs} label=${t("Show")} name="view" value=${kind} choices=${[["batches", t("Batches")], ["jobs", t("Jobs")]]} />
      <div class="filters">
        <${ProjectFilter} projects=${projects} />
        <${Filter} name="hook" any=${t("All hooks")} choices=${[...new Set(hooks)].sort().map((name) => [name, name])} />
        <${Filter} name="trigger" any=${t("All triggers")} choices=${triggerName.choices()} />
        <${Filter} name="state" any=${t("All states")} choices=${[...stateName.choices(), ...(kind === "jobs" ? [["partial", t("Partial")]] : [])]} />
        <${DayFilter} name="from" label=${t("From")} value=${filters.from} />
        <${DayFilter} name="to" label=${t("To")} value=${filters.to} />
        ${filtered && clear}
      </div>
    </div>
    <${WorkList} key=${location.hash} kind=${kind} selection=${selection} showProject=${projects.length > 1}>
      ${filtered
        ? html`<${Empty} icon="queues" title=${t("Nothing matches these filters")} action=${clear} />`
        : html`<${Empty} icon="activity" title=${kind === "jobs" ? t("Nothing has run yet") : t("No batch has run yet")} action=${start}>
            ${t("Work appears here as soon as a push, a schedule or a request starts a hook.")}
            ${kind === "batches" && ` ${t("Jobs that are submitted one by one are under Jobs.")}`}
          <//>`}
    <//>`;
}

/**
 * @param {Filters} filters
 * @param {string} kind
 * @returns {Api.Selection}
 */
function selectionFrom({ project, hook, trigger, state, from, to }, kind) {
  return {
    project, hook, trigger,
    states: state && state !== "partial" ? state.split(",") : undefined,
    partial: (state === "partial" && kind === "jobs") || undefined,
    since: from && midnight(from, 0),
    until: to && midnight(to, 1),
  };
}

/**
 * The start of a day in the browser's zone. What is not a day is left for the server to refuse.
 * @param {string} day
 * @param {number} later days to add
 */
function midnight(day, later) {
  const time = new Date(`${day}T00:00`);
  time.setDate(time.getDate() + later);
  return time.toJSON() ?? day;
}

/** @param {{name: string, label: string, value?: string}} props */
function DayFilter({ name, label, value = "" }) {
  /** @param {{currentTarget: HTMLInputElement}} event */
  const choose = ({ currentTarget: input }) => input.validity.valid && go(refined({ [name]: input.value }));
  // Setting the value at each drawing would wipe a day that is half typed.
  const field = useRef(/** @type {HTMLInputElement | null} */ (null));
  useLayoutEffect(() => {
    if (field.current && field.current.value !== value) field.current.value = value;
  }, [value]);
  return html`
    <label class="day ${value ? "set" : ""}">
      ${label}<input ref=${field} type="date" name=${name} min="1970-01-01" max="2200-01-01" onChange=${choose} />
    </label>`;
}

/** @param {{project?: string}} props */
function Overview({ project }) {
  /** @type {Api.Figures | undefined} */
  const figures = useResource(`/figures${query({ project, hook: "*", last: "24h", totals: true })}`).data;
  const hooks = figures?.hooks;
  /** @param {string} state */
  const jobs = (state) => link("activity", { view: "jobs", project, state });
  return html`<${Figures} items=${[
    { label: t("Running"), value: figures?.running, href: jobs("running"), tone: "busy" },
    { label: t("Queued"), value: figures?.queued, href: jobs("queued") },
    { label: t("Succeeded in 24 hours"), value: hooks?.reduce((sum, hook) => sum + hook.total.succeeded, 0), href: jobs("succeeded") },
    { label: t("Failed in 24 hours"), value: hooks?.reduce((sum, hook) => sum + hook.total.failed, 0), href: jobs("failed"), tone: "bad" },
  ]} />`;
}
