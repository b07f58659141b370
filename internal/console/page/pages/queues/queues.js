// Each queue: what it is doing, its limits, and its figures over time.
import { query } from "../../core/api.js";
import { useResource } from "../../core/resource.js";
import { mayOperate } from "../../core/session.js";
import { html } from "../../core/view.js";
import { Badge, Card, Figures, Note, Signature, When } from "../../parts/basics.js";
import { Heading, Loaded, ProjectFilter, Tabs } from "../../parts/page.js";
import { say } from "../../text/phrases.js";
import { t, vocabulary } from "../../text/translate.js";
import { pace } from "../../text/words.js";
import { QueueCharts } from "./charts.js";
import { QueueControls } from "./controls.js";
import { Limits } from "./limits.js";

const spanName = vocabulary({ "15m": "15 min", "1h": "1 hour", "24h": "24 hours", "7d": "7 days", "30d": "30 days" });

/** @param {import("../../app.js").PageProps} props */
export function QueuesPage({ filters: { project, last = "15m" }, projects }) {
  const queues = useResource(`/queues${query({ project })}`);
  const figures = useResource(`/figures${query({ project, queue: "*", last })}`, { pace: 2000 });
  /** @type {Api.Figures | undefined} */
  const data = figures.data;
  return html`
    <${Heading} title=${t("Queues")} about=${t("The limits that protect each provider, and the work that waits on them.")}>
      <${ProjectFilter} projects=${projects} />
      <${Tabs} label=${t("Period")} name="last" value=${last} choices=${spanName.choices()} />
    <//>
    ${figures.problem?.status === 422 && html`<${Loaded} resource=${figures} />`}
    <${Loaded} resource=${queues}>${(/** @type {Api.List<Api.Queue>} */ { items }) => items
      .toSorted((a, b) => a.project.localeCompare(b.project) || Number(a.name === "default") - Number(b.name === "default"))
      .map((queue) => html`
        <${Queue} key="${queue.project}/${queue.name}" queue=${queue} showProject=${projects.length > 1} step=${data?.step_seconds}
          series=${data?.queues.find(({ project, name }) => project === queue.project && name === queue.name)} />`)}
    <//>`;
}

/** @param {{queue: Api.Queue, series?: Api.Series, step?: number, showProject: boolean}} props */
function Queue({ queue, series, step, showProject }) {
  const title = html`
    <span>${showProject && html`<span class="muted">${queue.project} / </span>`}${queue.name}</span>
    <${Badge} state=${queue.state} />${queue.gateway && html`<span class="badge plain">${t("Gateway")}</span>`}`;
  const quiet = series && !series.changes.length && !series.points.some(({ starts, backlog }) => starts || backlog);
  return html`
    <div class="queue" data-queue=${queue.name}>
      <${Card} title=${title} aside=${mayOperate() && html`<${QueueControls} queue=${queue} />`}>
        <${Standing} queue=${queue} />
        <${Figures} items=${[
          { label: t("Running"), value: queue.running, tone: "busy" },
          { label: t("Queued"), value: queue.queued },
          { label: t("Starts"), value: series?.total.starts },
          { label: t("Refusals"), value: series?.total.refusals, tone: "warn" },
          { label: t("Errors"), value: series?.total.errors, tone: "bad" },
        ]} />
        ${quiet && html`<p class="muted padded">${t("Nothing went through this queue in this period.")}</p>`}
        ${series && !quiet && html`<${QueueCharts} series=${series} step=${step} />`}
        <footer><${Limits} queue=${queue} /></footer>
      <//>
    </div>`;
}

/** Why it waits, and what it has learned. @param {{queue: Api.Queue}} props */
function Standing({ queue }) {
  const { paused, waiting, opens_at: opens, learned_per_second: learnedPace, learned_concurrency: learnedSlots } = queue;
  const reason = say(queue.waiting_phrase, waiting);
  const stopped = queue.state === "held" || queue.state === "throttled";
  return html`
    ${paused && html`<${Note} tone="warn"><span>${t("Paused by")} <${Signature} change=${paused} /></span><//>`}
    ${stopped && html`
      <${Note} tone=${queue.state === "held" ? "bad" : "warn"}><span>${reason}${opens && html` · ${t("next try")} <${When} at=${opens} />`}</span><//>`}
    <p class="standing ${queue.queued && !paused && !stopped ? "reserved" : ""}" title=${queue.learned}>${[
      learnedPace && t("Learned from the provider: about {pace}", { pace: pace(learnedPace) }),
      learnedSlots && t("The provider refuses more than {n} at a time", { n: learnedSlots }),
      !paused && !stopped && reason,
    ].filter(Boolean).join(" · ")}</p>`;
}
