// How far a job or batch has come, and what it is doing.
import { secondsLeft } from "../core/forecast.js";
import { clock, useSignal } from "../core/signal.js";
import { html } from "../core/view.js";
import { endedIn, excerpt, fractionOf, hasEnded, isBatch } from "../core/work.js";
import { duration, number, percent, secondsBetween } from "../text/format.js";
import { say } from "../text/phrases.js";
import { errorText } from "../text/recorded.js";
import { t } from "../text/translate.js";
import { When } from "./basics.js";

/** @param {{work: Api.Work}} props */
export function Progress({ work }) {
  const fraction = fractionOf(work);
  const left = secondsLeft(work);
  const endings = isBatch(work) && work.total
    ? /** @type {const} */ (["succeeded", "failed", "cancelled"]).map((state) => ({ state, share: work[state] / work.total }))
    : [];
  const rest = { state: work.state, share: fraction - endings.reduce((sum, { share }) => sum + share, 0) };
  const whole = Math.floor(fraction * 100);
  return html`
    <div class="progress">
      <div class="bar ${hasEnded(work) ? "" : "moving"}" role="progressbar" aria-label=${t("Progress")} aria-valuenow=${whole}>
        ${[...endings, rest].map(({ state, share }) => html`<i class=${state} style=${{ width: `${share * 100}%` }} />`)}
      </div>
      <div class="caption">
        <span>${isBatch(work) ? `${number(endedIn(work))} / ${number(work.total)}` : percent(whole / 100)}</span>
        ${left && html`<span>${t("{time} left", { time: duration(left > 90 ? Math.round(left / 60) * 60 : Math.ceil(left)) })}</span>`}
      </div>
    </div>`;
}

/** Why it waits, what it is doing, or what came of it. @param {{work: Api.Work}} props */
export function Remark({ work }) {
  const { step, message, error, due_at: due, result } = /** @type {Api.Job} */ (work);
  if (work.waiting) {
    const reason = say(work.waiting_phrase, work.waiting);
    return html`<p class="remark" title=${reason}>${reason}${due && Date.parse(due) > Date.now() && html` · <${When} at=${due} />`}</p>`;
  }
  if (isBatch(work)) return work.failed > 0 && html`<p class="remark bad">${t("{n} job failed|{n} jobs failed", { n: work.failed })}</p>`;
  if (work.state === "failed") return html`<p class="remark bad">${errorText(error ?? "")}</p>`;
  if (work.state === "succeeded") {
    return result != null && html`<p class="remark mono">${excerpt(result)}</p>`;
  }
  return (step || message) && html`<p class="remark">${step && html`<b>${step}</b> `}${message}</p>`;
}

/** How long it took, or has taken so far. @param {{from?: Api.Time, to?: Api.Time}} props */
export function Took({ from, to }) {
  return from ? (to ? duration(secondsBetween(from, to)) : html`<${Elapsed} from=${from} />`) : "–";
}

/** @param {{from: Api.Time}} props */
const Elapsed = ({ from }) => duration(Math.max(1, Math.floor(secondsBetween(from, useSignal(clock)))));

/** The span that a job's last attempt, or a batch, has run for. @param {Api.Work} work */
export const runningSpan = (work) => ({
  from: work.state === "queued" ? undefined : isBatch(work) ? work.created_at : /** @type {Api.Job} */ (work).started_at,
  to: work.ended_at,
});
