// A queue's starts, refusals and backlog over time.
import { html } from "../../core/view.js";
import { Signature } from "../../parts/basics.js";
import { Chart } from "../../parts/chart.js";
import { t } from "../../text/translate.js";
import { auditName } from "../../text/words.js";

const LISTED_CHANGES = 5;

/** @type {[seconds: number, title: import("../../text/translate.js").Message][]} */
const UNITS = [[1, "Starts a second"], [60, "Starts a minute"], [3600, "Starts an hour"]];

/** @param {{series: Api.Series, step: number}} props */
export function QueueCharts({ series: { points, changes }, step }) {
  const busiest = Math.max(...points.map(({ starts }) => starts)) / step;
  const [unit, title] = UNITS.find(([seconds]) => busiest * seconds >= 1) ?? UNITS[busiest ? 2 : 0];
  const times = points.map(({ at }) => Date.parse(at) / 1000);
  const marks = changes.map(({ at }) => Date.parse(at) / 1000);
  /** @type {(value: (point: Api.Point) => number | undefined) => (number | null)[]} */
  const rates = (value) => points.map((point) => {
    const perSecond = value(point);
    return perSecond === undefined ? null : perSecond * unit;
  });

  return html`
    <div class="charts">
      <${Chart} title=${t(title)} times=${times} marks=${marks} lines=${[
        { name: t("Starts"), tone: "busy", values: rates((point) => point.starts / step) },
        { name: t("Refusals"), tone: "warn", values: rates((point) => point.refusals / step) },
        { name: t("Limit"), tone: "muted", limit: true, values: rates((point) => point.limit_per_second) },
        { name: t("Learned"), tone: "good", limit: true, values: rates((point) => point.learned_per_second) },
      ]} />
      <${Chart} title=${t("Backlog")} times=${times} marks=${marks} lines=${[
        { name: t("Queued"), tone: "extra", values: points.map((point) => point.backlog) },
        { name: t("Running"), tone: "busy", values: points.map((point) => point.running) },
      ]} />
    </div>
    ${changes.length > 0 && html`
      <ol class="changes">${changes.map((change, index) => index >= changes.length - LISTED_CHANGES && html`
        <li><i>${index + 1}</i><span><b>${change.detail || auditName(change.action)}</b> · <${Signature} change=${change} /></span></li>`)}
      </ol>`}`;
}
