// Where a hook's schedule stands, and what became of its last dates.
import { path } from "../../core/api.js";
import { useResource } from "../../core/resource.js";
import { workLink } from "../../core/router.js";
import { mayOperate } from "../../core/session.js";
import { html, useState } from "../../core/view.js";
import { Badge, Button, Signature, When } from "../../parts/basics.js";
import { Confirm } from "../../parts/confirm.js";
import { open } from "../../parts/dialog.js";
import { Loaded } from "../../parts/page.js";
import { appointment, date, duration } from "../../text/format.js";
import { say } from "../../text/phrases.js";
import { t } from "../../text/translate.js";
import { describeSpec } from "./triggers.js";

const LISTED_RUNS = 10;

/** @param {string} project @param {string} hook @param {string} verb */
export const scheduleRoute = (project, hook, verb) => path`/projects/${project}/hooks/${hook}/schedule/${verb}`;

/** @param {{schedule: Api.Schedule}} props */
export function ScheduleStatus({ schedule }) {
  const [expanded, setExpanded] = useState(false);
  const { next_at: next, paused, override, last, file } = schedule;
  return html`
    <div class="schedule">
      <div class="line">
        <div>
          ${next && html`<p>${t("Next run")} <b><${When} at=${next} /></b> · ${appointment(next)}</p>`}
          ${paused && html`<p><${Badge} state="paused" /> <${Signature} change=${paused} /></p>`}
          ${!next && !paused && html`<p><${Badge} state=${schedule.state} /></p>`}
          ${override && html`<p class="muted">${t("Set by")} <${Signature} change=${override} />${file && ` · ${t("In the file: {value}", { value: describeSpec(file) })}`}</p>`}
          ${schedule.error && html`<p class="bad text">${schedule.error}</p>`}
        </div>
        <div class="actions end">
          ${last && html`<a href=${workLink(last.batch ?? "")} title=${t("Last run")}><${Badge} state=${last.outcome} /></a>`}
          <${Button} kind="quiet" aria-expanded=${expanded} onClick=${() => setExpanded(!expanded)}>${t("Past runs")}<//>
          ${mayOperate() && html`<${Controls} schedule=${schedule} />`}
        </div>
      </div>
      ${expanded && html`<${Runs} schedule=${schedule} />`}
    </div>`;
}

/** @param {{schedule: Api.Schedule}} props */
function Controls({ schedule: { project, hook, paused, override, file } }) {
  /** @type {(action: string, verb: string, about: string, done: string) => () => void} */
  const confirm = (action, verb, about, done) => () =>
    open(Confirm, { title: t("Schedule of {hook}", { hook: `${project}/${hook}` }), about, verb, done, route: scheduleRoute(project, hook, action) });
  const pause = confirm("pause", t("Pause"), t("The dates that come during the pause are skipped."), t("Schedule paused"));
  const resume = confirm("resume", t("Resume"), t("It carries on from its next date."), t("Schedule resumed"));
  const reset = file
    ? confirm("reset", t("Reset"), t("The schedule in the project file applies again."), t("Schedule reset"))
    : confirm("reset", t("Remove"), t("The hook no longer runs on a calendar."), t("Schedule removed"));
  return html`
    <${Button} kind="quiet" onClick=${paused ? resume : pause}>${paused ? t("Resume") : t("Pause")}<//>
    ${override && html`<${Button} kind="quiet" onClick=${reset}>${file ? t("Reset") : t("Remove")}<//>`}`;
}

/** @param {{schedule: Api.Schedule}} props */
const Runs = ({ schedule }) => html`
  <${Loaded} resource=${useResource(scheduleRoute(schedule.project, schedule.hook, "runs"))}>
    ${(/** @type {Api.List<Api.ScheduleRun>} */ { items }) => html`
      <ul class="runs">
        ${items.length === 0 && html`<li class="muted">${t("No date has come yet.")}</li>`}
        ${items.slice(0, LISTED_RUNS).map((run) => html`
          <li class="line">
            <${Badge} state=${run.outcome} />
            ${run.batch ? html`<a href=${workLink(run.batch)}>${date(run.due_at)}</a>` : html`<span>${date(run.due_at)}${run.until && ` – ${date(run.until)}`}</span>`}
            <span class="end muted">
              ${[say(run.reason_phrase, run.reason), run.overran && t("Outlasted its interval"), run.seconds && duration(run.seconds)].filter(Boolean).join(" · ")}
            </span>
          </li>`)}
      </ul>`}
  <//>`;
