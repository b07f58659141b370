// A batch's report, and its jobs.
import { path } from "../../core/api.js";
import { useLive, useLiveWork, useResource } from "../../core/resource.js";
import { link, refined, workLink } from "../../core/router.js";
import { mayOperate } from "../../core/session.js";
import { html } from "../../core/view.js";
import { endedIn, hasEnded, hooksOf, subjectOf } from "../../core/work.js";
import { Badge, Button, Card, Code, Empty, Facts, Figures } from "../../parts/basics.js";
import { open } from "../../parts/dialog.js";
import { Brief, FollowButton } from "../../parts/following.js";
import { Filter, Heading, Loaded } from "../../parts/page.js";
import { Progress, Remark, runningSpan, Took } from "../../parts/progress.js";
import { date, number } from "../../text/format.js";
import { t } from "../../text/translate.js";
import { stateName, triggerName } from "../../text/words.js";
import { CancelForm, RetryForm } from "./control.js";
import { PAGE_SIZE, WorkList } from "./list.js";

/** @param {import("../../app.js").PageProps} props */
export function BatchPage({ id, filters: { state } }) {
  const resource = useResource(path`/batches/${id}`, { pace: 5000 });
  /** @type {Api.Batch | undefined} */
  const batch = useLiveWork(resource);
  const selection = { batch: id, states: state && state !== "partial" ? [state] : undefined, partial: state === "partial" };

  return html`<${Loaded} resource=${resource}>${() => batch && html`
    <${Heading} title=${hooksOf(batch) || t("Batch")} badges=${html`<${Badge} state=${batch.state} />`} back=${[link("activity"), t("Activity")]}
      about=${[triggerName(batch.trigger), subjectOf(batch)].filter(Boolean).join(" · ")}>
      <${FollowButton} work=${batch} />
      ${mayOperate() && html`<${Controls} batch=${batch} />`}
    <//>
    <${Report} batch=${batch} />
    ${batch.trigger === "run" && batch.succeeded > 0 && html`<${TestResults} id=${id} />`}
    ${batch.state === "running" && batch.total > PAGE_SIZE && html`<${RunningNow} id=${id} />`}
    <div class="toolbar">
      <h2>${t("Jobs")}</h2>
      <${Filter} name="state" any=${t("All states")} choices=${[...stateName.choices(), ["partial", t("Partial")]]} />
    </div>
    <${WorkList} key=${location.hash} kind="jobs" selection=${selection}>
      <${Empty} icon="queues" title=${t("Nothing matches these filters")} />
    <//>`}<//>`;
}

/** @param {{batch: Api.Batch}} props */
function Controls({ batch }) {
  /** @param {string[]} [states] */
  const those = (states) => ({ selections: [{ batch: batch.id, states }] });
  return html`
    ${batch.failed > 0 && html`<${Button} icon="again" onClick=${() => open(RetryForm, those())}>${t("Retry the failed…")}<//>`}
    ${batch.cancelled > 0 && html`<${Button} icon="again" onClick=${() => open(RetryForm, those(["cancelled"]))}>${t("Retry the cancelled…")}<//>`}
    ${!hasEnded(batch) && html`<${Button} icon="cancelled" onClick=${() => open(CancelForm, those())}>${t("Cancel…")}<//>`}`;
}

/** @param {{batch: Api.Batch}} props */
function Report({ batch }) {
  const { usage, follow_ups: followUps } = batch;
  const tones = /** @type {const} */ ([["queued", ""], ["running", "busy"], ["succeeded", "good"], ["failed", "bad"], ["cancelled", ""]]);
  return html`
    <${Card}>
      <div class="headline"><${Progress} work=${batch} />${batch.waiting && html`<${Remark} work=${batch} />`}</div>
      <${Figures} items=${tones.map(([state, tone]) => ({ label: stateName(state), value: batch[state], tone, href: refined({ state }) }))} />
      <${Facts} items=${[
        [t("Project"), batch.project],
        [t("Created"), date(batch.created_at)],
        [t("Duration"), html`<${Took} ...${runningSpan(batch)} />`],
        [t("Attempts"), number(usage.attempts)],
        [t("Refused by the provider"), usage.throttled && number(usage.throttled)],
        [t("Cost"), usage.cost && number(usage.cost)],
        [t("Skipped, as already done"), batch.skipped && number(batch.skipped)],
        [t("Follow-ups"), followUps.total && t("{n} of {total} ended", { n: endedIn(followUps), total: followUps.total })],
        [t("Failed follow-ups"), followUps.failed && number(followUps.failed)],
        ...Object.entries(batch.counts ?? {}).map(([name, count]) => [name, number(count)]),
        [t("Identifier"), html`<span class="id">${batch.id}</span>`],
      ]} />
    <//>`;
}

/** In a long batch, the jobs that run are far from the newest. @param {{id: string}} props */
function RunningNow({ id }) {
  const { data, askedAt } = useResource(path`/jobs?batch=${id}&state=running,cancelling&limit=10`);
  return html`
    <div class="running-now"><${Card} title=${t("Running now")}>
      <ul class="brief">${useLive(data?.items ?? [], askedAt).reverse().map((job) => html`<${Brief} key=${job.id} work=${job} />`)}</ul>
    <//></div>`;
}

/** What a test run is for. @param {{id: string}} props */
function TestResults({ id }) {
  /** @type {Api.Job[]} */
  const jobs = useResource(path`/jobs?batch=${id}&trigger=run&state=succeeded&limit=3`).data?.items ?? [];
  return jobs.map((job) => job.result != null && html`
    <${Card} title=${t("Result")} aside=${html`<a class="button quiet" href=${workLink(job.id)}>${t("Open the job and its log")}</a>`}>
      <${Code} value=${job.result} />
    <//>`);
}
