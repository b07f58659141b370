// The server's advice, worded from its figures.
import { mayOperate } from "../../core/session.js";
import { html } from "../../core/view.js";
import { Button, Card } from "../../parts/basics.js";
import { open } from "../../parts/dialog.js";
import { Icon } from "../../parts/icon.js";
import { duration, percent } from "../../text/format.js";
import { t } from "../../text/translate.js";
import { kindName, pace } from "../../text/words.js";
import { LimitsForm } from "../queues/controls.js";

/** @type {Record<string, import("../../text/translate.js").Message>} */
const ADVICE = {
  slow_down: "{refusal_rate} of starts were refused, and the provider accepts about {accepted_per_second}. Set the delay between starts to {min_delay}.",
  turn_on_adaptive: "{refusal_rate} of starts were refused. Let the queue learn the pace that the provider accepts.",
  raise_concurrency: "Every slot has been busy for {minutes} minutes with no refusal, and {backlog} jobs are queued. Try {concurrency} at the same time.",
  raise_pace: "It has run at its limit of {limit_per_second} for {minutes} minutes with no refusal, and its {backlog} queued jobs need {drain_seconds} more. Raise the limit if the provider allows it.",
  backlog_growing: "Jobs arrive faster than they may run: in {minutes} minutes, the backlog went from {backlog_before} to {backlog}. Raise the limits, or send less.",
  still_paused: "{by} paused it {paused_seconds} ago, and its backlog is {backlog}. Resume it, or cancel its jobs.",
  keep_override: "“{setting}: {value}” has overridden the file's “{file}” for {age_seconds}. Write it into the project file, or reset the queue.",
  mend_failures: "{failed} of {jobs} jobs failed ({failure_rate}). Mend the cause, then retry them.",
  retry_more: "{exhausted} jobs used up their {attempts} attempts, while a retry saved {recovered} others. Set “retry.attempts: {suggested_attempts}” in the project file.",
  raise_timeout: "{timeouts} of {starts} attempts ran into the timeout of {timeout}, and the slower successes take {p95_seconds}. Set “timeout: {suggested_timeout}” in the project file.",
  lower_timeout: "{timeouts} of {starts} attempts hung until the timeout of {timeout}, yet no success took over {max_seconds}. Set “timeout: {suggested_timeout}” in the project file.",
  schedule_overruns: "{overruns} of its last {runs} runs outlasted the interval, and the longest took {longest_seconds}. Lengthen the interval.",
};

/** A figure's name gives its unit. @param {[string, number]} figure */
function inWords([name, value]) {
  const word = name.endsWith("_rate") ? percent : name.endsWith("_per_second") ? pace : name.endsWith("_seconds") ? duration : Number;
  return [name, word(value)];
}

/** @param {Api.Advice} advice */
const sentence = ({ code, text, figures, values, settings }) =>
  Object.hasOwn(ADVICE, code) ? t(ADVICE[code], { ...Object.fromEntries(Object.entries(figures).map(inWords)), ...values, ...settings }) : text;

/** @param {{project: Api.ProjectSheet}} props */
export const Advice = ({ project: { advice, queues } }) => html`
  <${Card} title=${t("Advice")}>
    ${advice.length === 0 && html`<p class="muted padded">${t("Nothing in these figures calls for a change.")}</p>`}
    <ul class="rows advice">${advice.map((item) => html`
      <li class="line">
        <span class=${item.severity === "warning" ? "warn" : "busy"}><${Icon} name=${item.severity === "warning" ? "warning" : "info"} /></span>
        <p>${kindName(item.queue ? "queue" : "hook")} <b>${item.queue ?? item.hook}</b><br /><span class="muted">${sentence(item)} ${item.values?.kind && t("The commonest error is “{kind}”.", item.values)}</span></p>
        ${item.settings && mayOperate() && html`
          <${Button} onClick=${() => open(LimitsForm, { queue: queues.filter(({ name }) => name === item.queue)[0], suggested: item.settings })}>
            ${t("Apply…")}
          <//>`}
      </li>`)}
    </ul>
  <//>`;
