// A job: its attempts, log, result and artifacts.
import { path, Problem, request, save } from "../../core/api.js";
import { useLiveWork, useResource } from "../../core/resource.js";
import { link, workLink } from "../../core/router.js";
import { mayOperate, maySee } from "../../core/session.js";
import { html, useState } from "../../core/view.js";
import { hasEnded, selectionOf, subjectOf } from "../../core/work.js";
import { Badge, Button, Card, Code, Facts, Note } from "../../parts/basics.js";
import { open } from "../../parts/dialog.js";
import { FollowButton } from "../../parts/following.js";
import { Heading, Loaded } from "../../parts/page.js";
import { Progress, Remark, runningSpan, Took } from "../../parts/progress.js";
import { bytes, date, number } from "../../text/format.js";
import { errorText } from "../../text/recorded.js";
import { t } from "../../text/translate.js";
import { problemText, triggerName } from "../../text/words.js";
import { CancelForm, RetryForm } from "./control.js";
import { Log } from "./log.js";

/** Commits and attempts may be thousands: so many of the latest are listed. */
const LISTED = 20;

/** @param {import("../../app.js").PageProps} props */
export function JobPage({ id }) {
  const resource = useResource(path`/jobs/${id}/detail`);
  /** @type {Api.Job | undefined} */
  const job = useLiveWork(resource);
  const selections = [selectionOf(id)];

  return html`<${Loaded} resource=${resource}>${(/** @type {Api.Detail} */ detail) => job && html`
    <${Heading} title=${job.hook} about=${subjectOf(job)} back=${job.batch ? [workLink(job.batch), t("Batch")] : [link("activity", { view: "jobs" }), t("Activity")]}
      badges=${html`<${Badge} state=${job.state} />${job.partial && html`<${Badge} state="partial" />`}`}>
      <${FollowButton} work=${job} />
      ${mayOperate() && !hasEnded(job) && html`<${Button} icon="cancelled" onClick=${() => open(CancelForm, { selections })}>${t("Cancel…")}<//>`}
      ${mayOperate() && hasEnded(job) && job.state !== "succeeded" && html`
        <${Button} icon="again" onClick=${() => open(RetryForm, { selections })}>${t("Retry…")}<//>`}
    <//>
    ${job.state === "failed" && html`<${Note} tone="bad"><span class="text">${errorText(job.error ?? "")}</span><//>`}
    ${job.partial && html`<${Note} tone="warn">${t("It had started, so a provider may have acted on it.")}<//>`}
    <div class="split">
      <div class="stack">
        ${!hasEnded(job) && html`<${Card}><div class="headline"><${Progress} work=${job} /><${Remark} work=${job} /></div><//>`}
        ${detail.result != null && html`<${Card} title=${t("Result")}><${Code} value=${detail.result} /><//>`}
        <${Log} id=${id} ended=${hasEnded(job)} />
        ${detail.push && html`<${Commits} push=${detail.push} />`}
        ${detail.input != null && html`<${Card} title=${t("Input")}><${Code} value=${detail.input} /><//>`}
        ${detail.checkpoint != null && html`<${Card} title=${t("Checkpoint")}><${Code} value=${detail.checkpoint} /><//>`}
      </div>
      <div class="stack">
        <${About} job=${job} cause=${detail.cause?.job ?? detail.cause?.batch} />
        ${!!detail.tries?.length && html`<${Attempts} tries=${detail.tries} />`}
        ${!!detail.artifacts?.length && html`<${Artifacts} id=${id} artifacts=${detail.artifacts} />`}
      </div>
    </div>`}<//>`;
}

/** A queue may belong to another project than its job. @param {string} queue */
function queueLink(queue) {
  const [project] = queue.split("/");
  return maySee(project) ? html`<a href=${link("queues", { project })}>${queue}</a>` : queue;
}

/** @param {{job: Api.Job, cause?: Api.Work}} props */
const About = ({ job, cause }) => html`
  <${Card} title=${t("Details")}><${Facts} items=${[
    [t("Trigger"), triggerName(job.trigger)],
    [t("Caused by"), cause && html`<a class="id" href=${workLink(cause.id)}>${cause.id}</a>`],
    [t("Follow-up"), job.follow_up && html`<a href=${workLink(job.follow_up.id)}>${job.follow_up.hook}</a> <${Badge} state=${job.follow_up.state} />`],
    [t("Project"), job.project],
    [t("Queue"), queueLink(job.queue)],
    [t("Created"), date(job.created_at)],
    [t("Duration"), html`<${Took} ...${runningSpan(job)} />`],
    [t("Key"), job.key],
    [t("Priority"), job.priority],
    [t("Cost"), job.cost && number(job.cost)],
    ...Object.entries(job.counts ?? {}).map(([name, count]) => [name, number(count)]),
    [t("Identifier"), html`<span class="id">${job.id}</span>`],
  ]} /><//>`;

/** @param {{tries: Api.Try[]}} props */
const Attempts = ({ tries }) => html`
  <${Card} title=${t("Attempts")}>
    <ul class="rows">${tries.slice(-LISTED).reverse().map((attempt) => html`
      <li key=${attempt.number}>
        <div class="line"><b>${attempt.number}</b><${Badge} state=${attempt.outcome} /><span class="end muted">
          ${date(attempt.started_at, { timeStyle: "medium" })} · <${Took} from=${attempt.started_at} to=${attempt.ended_at} />
        </span></div>
        ${attempt.error && html`<p class="muted text">${errorText(attempt.error)}</p>`}
      </li>`)}
    </ul>
  <//>`;

/** @param {{push: Api.Push}} props */
function Commits({ push }) {
  const commits = push.commits ?? [];
  return html`
    <${Card} title=${t("{n} commit|{n} commits", { n: commits.length })} aside=${html`<span class="muted">${push.repo} · ${push.branch ?? push.tag ?? push.ref}</span>`}>
      <ul class="rows">${commits.slice(-LISTED).reverse().map((commit) => html`
        <li>
          <p class="text">${commit.message.trim()}</p>
          <p class="muted"><span class="id">${commit.id.slice(0, 10)}</span> · ${commit.author.name} · ${date(commit.date)}</p>
        </li>`)}
      </ul>
    <//>`;
}

/** @param {{id: string, artifacts: {name: string, size: number}[]}} props */
function Artifacts({ id, artifacts }) {
  const [problem, setProblem] = useState(/** @type {Problem | undefined} */ (undefined));
  /** @param {string} name */
  const download = (name) => request(path`/jobs/${id}/artifacts/${name}`)
    .then(async (response) => save(name.slice(name.lastIndexOf("/") + 1), await response.blob()))
    .then(() => setProblem(undefined), (error) => setProblem(Problem.of(error)));
  return html`
    <${Card} title=${t("Artifacts")}>
      ${problem && html`<${Note} tone="bad">${problemText(problem)}<//>`}
      <ul class="rows">${artifacts.map(({ name, size }) => html`
        <li class="line">
          <span class="text">${name}</span><span class="end muted">${bytes(size)}</span>
          <${Button} kind="quiet" icon="download" label=${t("Download {name}", { name })} onClick=${() => download(name)} />
        </li>`)}
      </ul>
    <//>`;
}
