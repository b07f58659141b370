// Runs push hooks over past commits, once the server has shown the plan.
import { ask, command, path } from "../../core/api.js";
import { follow } from "../../core/following.js";
import { usePreview } from "../../core/resource.js";
import { go, workLink } from "../../core/router.js";
import { html } from "../../core/view.js";
import { Figures, Note } from "../../parts/basics.js";
import { Form } from "../../parts/dialog.js";
import { Check, Checks, Field, useValues } from "../../parts/fields.js";
import { duration } from "../../text/format.js";
import { t, vocabulary } from "../../text/translate.js";

/** A plan with so many jobs, or so many seconds of queue time, is large. */
const LARGE = { jobs: 100, seconds: 600 };
const LISTED_COMMITS = 4;

const windowName = vocabulary({ "1d": "The last 24 hours", "7d": "The last 7 days", "30d": "The last 30 days", all: "All history", dates: "Between two dates" });
const branchesName = vocabulary({ default: "The default branch", all: "All branches", named: "Named branches" });

/** @param {{project: Api.Project}} props */
export function BackfillForm({ project }) {
  const [values, bind] = useValues({
    window: "7d", since: "", until: "", max: "50", scope: "default", branches: "", force: false,
    repos: /** @type {string[]} */ ([]), hooks: /** @type {string[]} */ ([]),
  });
  const { window, scope, repos, hooks, force } = values;
  const request = {
    ...(window === "dates" ? { since: values.since || "all", until: values.until } : { since: window }),
    max: values.max ? Number(values.max) : undefined, repos, hooks, force, all_branches: scope === "all",
    branches: scope === "named" ? values.branches.split(/[\s,]+/).filter(Boolean) : [],
  };
  const route = path`/projects/${project.name}/backfills`;
  const preview = usePreview(route, { ...request, dry_run: true });
  /** @type {Api.Plan | undefined} */
  const plan = preview.data?.plan;
  const pushHooks = project.hooks.filter(({ triggers }) => triggers.includes("push")).map(({ name }) => name);

  async function submit() {
    /** @type {Api.Backfill} */
    const { batch, plan: { jobs }, resumed = [] } = await command(route, request);
    await Promise.allSettled(resumed.map((id) => ask(path`/batches/${id}`).then(follow)));
    if (batch) {
      follow(batch);
      go(workLink(batch.id));
    }
    return t("{n} job queued|{n} jobs queued", { n: jobs });
  }

  return html`
    <${Form} title=${t("Backfill {project}", { project: project.name })} about=${t("Each commit is handed to the hooks as if it had just been pushed.")}
      verb=${t("Start {n} job|Start {n} jobs", { n: plan?.jobs ?? 0 })} submit=${submit} problem=${preview.problem}
      disabled=${preview.pending || !plan?.jobs} preview=${html`<${Plan} plan=${plan} pending=${preview.pending} />`}>
      <${Field} ...${bind("window")} label=${t("Commits of")} choices=${windowName.choices()} />
      ${window === "dates" && html`
        <div class="pair">
          <${Field} ...${bind("since")} label=${t("From")} type="date" /><${Field} ...${bind("until")} label=${t("To")} type="date" />
        </div>`}
      <${Field} ...${bind("max")} label=${t("At most")} type="number" min="0" placeholder="50" hint=${t("The newest commits, for each repository and hook. 0 takes them all.")} />
      <${Field} ...${bind("scope")} label=${t("Branches")} choices=${branchesName.choices()} />
      ${scope === "named" && html`<${Field} ...${bind("branches")} label=${t("Branch names")} placeholder="main, release/2.0" />`}
      ${project.repos.length > 1 && html`
        <${Checks} ...${bind("repos")} label=${t("Repositories")} choices=${project.repos.map(({ name }) => name)} hint=${t("With none ticked, all of them.")} />`}
      <${Checks} ...${bind("hooks")} label=${t("Hooks")} choices=${pushHooks} hint=${t("With none ticked, those that take part in backfills.")} />
      <${Check} ...${bind("force")} label=${t("Run again on commits that are already done")} />
    <//>`;
}

/** @param {{plan?: Api.Plan, pending: boolean}} props */
const Plan = ({ plan, pending }) => html`
  <aside class="preview" aria-live="polite" aria-busy=${pending}>
    <h3>${t("The plan")}</h3>
    <${Figures} items=${[
      { label: t("Commits"), value: plan?.commits },
      { label: t("Jobs"), value: plan?.jobs },
      { label: t("At least"), value: plan && duration(plan.least_seconds) },
    ]} />
    ${plan && html`
      ${(plan.jobs >= LARGE.jobs || plan.least_seconds >= LARGE.seconds) && html`
        <${Note} tone="warn"><span><b>${t("This is a large backfill.")}</b> ${t("Each job may use a provider's quota, and cost money. Live work still goes first.")}</span><//>`}
      ${plan.capped > 0 && html`<${Note}>${t("The cap leaves out {n} older commit.|The cap leaves out {n} older commits.", { n: plan.capped })}<//>`}
      ${plan.skipped > 0 && html`<${Note}>${t("{n} job is skipped, as done or in hand.|{n} jobs are skipped, as done or in hand.", { n: plan.skipped })}<//>`}
      ${plan.commits === 0 && html`<${Note}>${t("No commit matches. Try a longer period, or other branches.")}<//>`}
      ${plan.parts?.filter(({ jobs }) => jobs > 0).map((part) => html`<${PlanPart} part=${part} />`)}`}
  </aside>`;

/** @param {{part: Api.PlanPart}} props */
function PlanPart({ part }) {
  const listed = (part.commits ?? []).filter(({ skipped }) => !skipped).slice(0, LISTED_COMMITS);
  return html`
    <div class="part">
      <p class="line"><b>${part.hook}</b><span class="muted">${part.repo}</span><span class="end">${t("{n} job|{n} jobs", { n: part.jobs })}</span></p>
      ${listed.map(({ id, subject }) => html`<p class="remark"><span class="id">${id.slice(0, 7)}</span> ${subject}</p>`)}
      ${listed.length > 0 && part.jobs > listed.length && html`<p class="remark">${t("and {n} more", { n: part.jobs - listed.length })}</p>`}
    </div>`;
}
