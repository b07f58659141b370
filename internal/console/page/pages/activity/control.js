// Cancelling and retrying, each confirmed with the counts of a dry run.
import { ask, command, path, Problem } from "../../core/api.js";
import { follow } from "../../core/following.js";
import { html, useEffect, useState } from "../../core/view.js";
import { Figures, Note } from "../../parts/basics.js";
import { Form } from "../../parts/dialog.js";
import { Reason, useValues } from "../../parts/fields.js";
import { t } from "../../text/translate.js";

/** @typedef {{selections: Api.Selection[], done?: () => void}} ControlProps */

/** At most so many retried jobs and batches are followed. */
const MAX_FOLLOWED = 5;

/**
 * Sends the selections in turn, and adds up the answers.
 * @param {(route: string, body: object) => Promise<object>} send
 * @param {string} route
 * @param {Api.Selection[]} selections
 * @param {object} options
 * @returns {Promise<any>}
 */
async function sendAll(send, route, selections, options) {
  /** @type {Record<string, any>} */
  const total = {};
  for (const selection of selections) {
    for (const [name, value] of Object.entries(await send(route, { ...selection, ...options }))) {
      total[name] = Array.isArray(value) ? [...(total[name] ?? []), ...value] : (total[name] ?? 0) + value;
    }
  }
  return total;
}

/**
 * @param {string} route
 * @param {Api.Selection[]} selections
 */
function useDryRun(route, selections) {
  const [outcome, setOutcome] = useState(/** @type {import("../../core/resource.js").Resource<any>} */ ({}));
  useEffect(() => {
    sendAll(ask, route, selections, { dry_run: true }).then((data) => setOutcome({ data }), (error) => setOutcome({ problem: Problem.of(error) }));
  }, []);
  return outcome;
}

/** @param {ControlProps} props */
export function CancelForm({ selections, done }) {
  const [{ reason }, bind] = useValues({ reason: "" });
  /** @type {import("../../core/resource.js").Resource<Api.Cancellation>} */
  const { data: counts, problem } = useDryRun("/jobs/cancel", selections);
  const n = counts ? counts.removed + counts.stopping : 0;

  async function submit() {
    /** @type {Api.Cancellation} */
    const { removed, stopping } = await sendAll(command, "/jobs/cancel", selections, { reason });
    done?.();
    return t("{n} job cancelled|{n} jobs cancelled", { n: removed + stopping });
  }

  return html`
    <${Form} danger title=${t("Cancel these jobs?")} about=${t("A cancelled job does not run again unless someone retries it.")}
      verb=${t("Cancel {n} job|Cancel {n} jobs", { n })} submit=${submit} problem=${problem} disabled=${!n}>
      <${Figures} items=${[
        { label: t("Queued, to remove"), value: counts?.removed },
        { label: t("Running, to stop"), value: counts?.stopping, tone: "warn" },
        { label: t("Already ended"), value: counts?.finished },
      ]} />
      ${!!counts?.stopping && html`
        <${Note} tone="warn">${t("A provider may already have acted on a running job. It is marked as partial, and its clean-up hook runs if it has one.")}<//>`}
      <${Reason} ...${bind("reason")} />
    <//>`;
}

/** @param {ControlProps} props */
export function RetryForm({ selections, done }) {
  const [{ reason }, bind] = useValues({ reason: "" });
  /** @type {import("../../core/resource.js").Resource<Api.Revival>} */
  const { data: counts, problem } = useDryRun("/jobs/retry", selections);
  const n = counts?.retried ?? 0;

  async function submit() {
    /** @type {Api.Revival} */
    const { retried, batches = [], jobs = [] } = await sendAll(command, "/jobs/retry", selections, { reason });
    const routes = [...batches.map((id) => path`/batches/${id}`), ...jobs.map((id) => path`/jobs/${id}`)];
    await Promise.allSettled(routes.slice(0, MAX_FOLLOWED).map((route) => ask(route).then(follow)));
    done?.();
    return t("{n} job queued again|{n} jobs queued again", { n: retried });
  }

  return html`
    <${Form} title=${t("Retry these jobs?")} about=${t("Failed jobs run again. Cancelled ones do only when they are picked one by one, or by their state.")}
      verb=${t("Retry {n} job|Retry {n} jobs", { n })} submit=${submit} problem=${problem} disabled=${!n}>
      <${Figures} items=${[
        { label: t("To queue again"), value: counts?.retried },
        { label: t("Left until their clean-up ends"), value: counts?.cleaning_up, tone: "warn" },
      ]} />
      <${Reason} ...${bind("reason")} />
    <//>`;
}
