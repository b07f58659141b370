// How each project is set, how it fares, and what to change.
import { query } from "../../core/api.js";
import { useResource } from "../../core/resource.js";
import { link, workLink } from "../../core/router.js";
import { html } from "../../core/view.js";
import { Badge, Button, Card, Table, When } from "../../parts/basics.js";
import { Heading, Loaded, ProjectFilter, Tabs } from "../../parts/page.js";
import { appointment, date, duration, number, percent } from "../../text/format.js";
import { errorText } from "../../text/recorded.js";
import { t, vocabulary } from "../../text/translate.js";
import { actionName } from "../../text/words.js";
import { Triggers } from "../hooks/triggers.js";
import { Limits } from "../queues/limits.js";
import { Advice } from "./advice.js";
import { History } from "./history.js";

/** @import { Columns } from "../../parts/basics.js" */

/** A share of failures or refusals from which it is shown in red. */
const WORRYING = 0.05;

const spanName = vocabulary({ "24h": "24 hours", "7d": "7 days", "30d": "30 days" });

/** @param {import("../../app.js").PageProps} props */
export function SheetPage({ filters: { project, last = "7d" }, projects }) {
  const sheet = useResource(`/sheet${query({ project, last })}`, { pace: 10_000 });
  return html`
    <${Heading} title=${t("Sheet")} about=${t("How each project is set, how it fares, and what to change.")}>
      <${ProjectFilter} projects=${projects} />
      <${Tabs} label=${t("Period")} name="last" value=${last} choices=${spanName.choices()} />
      <${Button} onClick=${() => print()}>${t("Print")}<//>
    <//>
    <${Loaded} resource=${sheet}>${(/** @type {Api.Sheet} */ { from, to, projects }) => projects.map((project) => html`
      <h2 class="project">${project.name} <small>${date(from, { dateStyle: "medium" })} – ${date(to, { dateStyle: "medium" })}</small></h2>
      <${Advice} project=${project} />
      <${Queues} queues=${project.queues} />
      <${Hooks} project=${project} />
      <${Errors} errors=${project.hooks.flatMap(({ errors }) => errors)} />
      <${History} changes=${project.history} />`)}
    <//>`;
}

/** @param {{share: number, of: number}} props */
const Share = ({ share, of }) => (of ? html`<span class=${share >= WORRYING ? "bad" : ""}>${percent(share)}</span>` : "–");

/** @param {{retry?: Api.Retry}} props */
const Retry = ({ retry }) => retry && html`
  <p>${t("{n} attempt|{n} attempts", { n: retry.attempts })}</p>
  ${retry.attempts > 1 && html`<p class="muted">${t("waits {base}, ×{multiplier}, up to {max}", retry)}</p>`}
  <p class="muted">${t("patience {patience}", retry)}</p>`;

/** @param {{queues: Api.QueueSheet[]}} props */
function Queues({ queues }) {
  /** @type {Columns<Api.QueueSheet>} */
  const columns = [
    { name: t("Queue"), kind: "name", cell: ({ project, name }) => html`<a href=${link("queues", { project })}><b>${name}</b></a>` },
    { name: t("Limits"), kind: "limits", cell: (queue) => html`<${Limits} queue=${queue} />` },
    { name: t("Retries"), cell: ({ retry }) => html`<${Retry} retry=${retry} />` },
    { name: t("Starts"), kind: "number", cell: ({ figures }) => number(figures.starts) },
    { name: t("Refused"), kind: "number", cell: ({ figures }) => html`<${Share} share=${figures.refusal_rate} of=${figures.starts} />` },
    { name: t("Peak backlog"), kind: "number", cell: ({ figures }) => number(figures.peak_backlog) },
  ];
  return html`<${Card} title=${t("Queues")}><${Table} kind="sheet" columns=${columns} rows=${queues} /><//>`;
}

/** @param {{project: Api.ProjectSheet}} props */
function Hooks({ project: { name: project, hooks } }) {
  /** @type {Columns<Api.HookSheet>} */
  const columns = [
    { name: t("Hook"), kind: "name", cell: (hook) => html`
      <a href=${link("activity", { view: "jobs", project, hook: hook.name })}><b>${hook.name}</b></a>
      <p class="muted">${actionName(hook.action)}</p>` },
    { name: t("Triggers"), cell: (hook) => html`
      <${Triggers} hook=${hook} hooks=${hooks} schedule=${hook.schedule} />
      ${hook.schedule?.next_at && html`<p class="muted">${t("Next run")} ${appointment(hook.schedule.next_at)}</p>`}
      ${hook.schedule?.paused && html`<${Badge} state="paused" />`}` },
    { name: t("Retries"), cell: ({ retry, timeout }) => html`
      <p>${t("{n} attempt|{n} attempts", { n: retry.attempts })}</p><p class="muted">${t("timeout {timeout}", { timeout })}</p>` },
    { name: t("Jobs"), kind: "number", cell: ({ figures }) => number(figures.succeeded + figures.failed) },
    { name: t("Failed"), kind: "number", cell: ({ figures }) => html`<${Share} share=${figures.failure_rate} of=${figures.succeeded + figures.failed} />` },
    { name: t("Run time"), kind: "number", cell: ({ figures: { run_time: time } }) => time
      ? html`<p>${duration(time.median)}</p><p class="muted">${t("95% under {time}", { time: duration(Math.max(time.p95, 0.001)) })}</p>`
      : "–" },
  ];
  return hooks.length > 0 && html`<${Card} title=${t("Hooks")}><${Table} kind="sheet" columns=${columns} rows=${hooks} /><//>`;
}

/** @param {{errors: Api.ErrorKind[]}} props */
function Errors({ errors }) {
  /** @type {Columns<Api.ErrorKind>} */
  const columns = [
    { name: t("Hook"), kind: "name", cell: ({ hook }) => html`<b>${hook}</b>` },
    { name: t("Error"), kind: "subject", cell: (error) => html`<a href=${workLink(error.last_job)}>${error.kind}</a><p class="remark">${errorText(error.last_message)}</p>` },
    { name: t("Last seen"), kind: "when", cell: (error) => html`<${When} at=${error.last_at} />` },
    { name: t("Attempts"), kind: "number", cell: ({ count }) => number(count) },
  ];
  return errors.length > 0 && html`<${Card} title=${t("Kinds of error")}><${Table} kind="sheet" columns=${columns} rows=${errors} /><//>`;
}
