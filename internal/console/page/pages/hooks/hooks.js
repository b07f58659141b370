// Each project's hooks, and the ways to start them.
import { useResource } from "../../core/resource.js";
import { link } from "../../core/router.js";
import { mayOperate } from "../../core/session.js";
import { html } from "../../core/view.js";
import { Button, Card, Empty, Note, When } from "../../parts/basics.js";
import { open } from "../../parts/dialog.js";
import { Icon } from "../../parts/icon.js";
import { Heading, Loaded, ProjectFilter } from "../../parts/page.js";
import { say } from "../../text/phrases.js";
import { t } from "../../text/translate.js";
import { actionName } from "../../text/words.js";
import { BackfillForm } from "./backfill-form.js";
import { ScheduleForm } from "./schedule-form.js";
import { ScheduleStatus } from "./schedule.js";
import { TestForm } from "./test-form.js";
import { Triggers } from "./triggers.js";

/** @param {import("../../app.js").PageProps} props */
export function HooksPage({ filters, projects }) {
  const schedules = useResource("/schedules");
  const shown = projects.filter(({ name }) => name === (filters.project ?? name));
  // Each project carries the warnings that are about them all.
  const warnings = new Set(shown.flatMap(({ warnings = [] }) => warnings.map(({ phrase, message }) => say(phrase, message))));
  return html`
    <${Heading} title=${t("Hooks")} about=${t("What may run, and when. Test a hook, put it on a calendar, or run it over past commits.")}>
      <${ProjectFilter} projects=${projects} />
    <//>
    ${[...warnings].map((warning) => html`<${Note} tone="warn">${warning}<//>`)}
    <${Loaded} resource=${schedules}>${(/** @type {Api.List<Api.Schedule>} */ { items }) => shown
      .map((project) => html`<${Project} key=${project.name} project=${project} schedules=${items.filter((item) => item.project === project.name)} />`)}
    <//>`;
}

/** @param {{project: Api.Project, schedules: Api.Schedule[]}} props */
function Project({ project, schedules }) {
  const backfills = mayOperate() && project.hooks.some(({ triggers }) => triggers.includes("push"));
  return html`
    <${Card} title=${project.name} aside=${backfills && html`
      <${Button} kind="primary" icon="branch" onClick=${() => open(BackfillForm, { project })}>${t("Backfill…")}<//>`}>
      ${project.hooks.length === 0 && html`
        <${Empty} icon="hooks" title=${t("This project has no hook")}>${t("Hooks are declared in the project file, under “hooks”.")}<//>`}
      <ul class="rows hooks">${project.hooks.map((hook) => html`
        <${Hook} key=${hook.name} project=${project} hook=${hook} schedule=${schedules.find((schedule) => schedule.hook === hook.name)} />`)}
      </ul>
      ${project.repos.length > 0 && html`<footer>${project.repos.map((repo) => html`<${Repo} repo=${repo} />`)}</footer>`}
    <//>`;
}

/** @param {{project: Api.Project, hook: Api.Hook, schedule?: Api.Schedule}} props */
const Hook = ({ project, hook, schedule }) => html`
  <li data-hook=${hook.name}>
    <div>
      <a href=${link("activity", { view: "jobs", project: project.name, hook: hook.name })}><b>${hook.name}</b></a>
      <p class="muted">${actionName(hook.action)} · ${t("queue {name}", { name: hook.queue.replace(`${project.name}/`, "") })}</p>
    </div>
    <div class="when"><${Triggers} hook=${hook} hooks=${project.hooks} schedule=${schedule} /></div>
    <div class="actions">${mayOperate() && html`
      <${Button} icon="calendar" onClick=${() => open(ScheduleForm, { project, hook, schedule })}>${t("Schedule…")}<//>
      <${Button} icon="play" onClick=${() => open(TestForm, { project, hook })}>${t("Test now")}<//>`}
    </div>
    ${schedule && html`<${ScheduleStatus} schedule=${schedule} />`}
  </li>`;

/** @param {{repo: Api.Repo}} props */
const Repo = ({ repo }) => html`
  <p class=${repo.error ? "bad" : ""}>
    <${Icon} name=${repo.error ? "warning" : "branch"} /><b>${repo.name}</b>
    <span>${repo.error ?? (repo.looked_at ? html`${t("last read")} <${When} at=${repo.looked_at} />` : t("not read yet"))}</span>
  </p>`;
