// A queue's starts, refusals and backlog over time.
import { html } from "../../core/view.js";
import { Signature } from "../../parts/basics.js";
import { Chart } from "../../parts/chart.js";
import { t } from "../../text/translate.js";
import { auditName } from "../../text/words.js";
import { changeText } from "../alerts/change.js";

const LISTED_CHANGES = 5;
/** Finer steps than this many to a chart show only noise. */
const MAX_STEPS = 100;

/** @type {[seconds: number, title: import("../../text/translate.js").Message][]} */
const UNITS = [[1, "Starts a second"], [60, "Starts a minute"], [3600, "Starts an hour"]];

/**
 * Merges steps into longer ones, whose starts and refusals are per second. Their edges
 * are fixed in time, so the lines keep their shape as they move.
 * @param {Api.Point[]} points
 * @param {number} step
 */
function merged(points, step) {
  const span = step * Math.ceil(points.length / MAX_STEPS);
  const groups = Map.groupBy(points, ({ at }) => Math.floor(Date.parse(at) / 1000 / span));
  return [...groups.values()].map((group) => {
    /** @param {"starts" | "refusals"} name */
    const rate = (name) => group.reduce((sum, point) => sum + point[name], 0) / (group.length * step);
    /** @param {"backlog" | "running"} name */
    const peak = (name) => Math.max(...group.map((point) => point[name]));
    return { ...group[group.length - 1], starts: rate("starts"), refusals: rate("refusals"), backlog: peak("backlog"), running: peak("running") };
  });
}

/** @param {{series: Api.Series, step: number}} props */
export function QueueCharts({ series: { points: steps, changes }, step }) {
  // The last step is under way. A short one would show only as a dip at the end of each line.
  const points = merged(step < 60 ? steps.slice(0, -1) : steps, step);
  const busiest = Math.max(...points.map(({ starts }) => starts));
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
        { name: t("Starts"), tone: "busy", values: rates((point) => point.starts) },
        { name: t("Refusals"), tone: "warn", values: rates((point) => point.refusals) },
        { name: t("Average limit"), tone: "muted", limit: true, values: rates((point) => point.limit_per_second) },
        { name: t("Learned"), tone: "good", limit: true, values: rates((point) => point.learned_per_second) },
      ]} />
      <${Chart} title=${t("Backlog")} times=${times} marks=${marks} lines=${[
        { name: t("Queued"), tone: "extra", values: points.map((point) => point.backlog) },
        { name: t("Running"), tone: "busy", values: points.map((point) => point.running) },
      ]} />
    </div>
    ${changes.length > 0 && html`
      <ol class="changes">${changes.map((change, index) => index >= changes.length - LISTED_CHANGES && html`
        <li><i>${index + 1}</i><span><b>${changeText(change) || auditName(change.action)}</b> · <${Signature} change=${change} /></span></li>`)}
      </ol>`}`;
}
