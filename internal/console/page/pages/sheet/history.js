// Each change, with the figures before and after it.
import { html } from "../../core/view.js";
import { Card, Facts, Signature, Table } from "../../parts/basics.js";
import { duration, percent, secondsBetween } from "../../text/format.js";
import { t } from "../../text/translate.js";
import { auditName, pace } from "../../text/words.js";
import { changeText } from "../alerts/change.js";

/** @param {{changes: Api.PastChange[]}} props */
export function History({ changes }) {
  /** @type {import("../../parts/basics.js").Columns<Api.PastChange>} */
  const columns = [
    { name: t("Change"), kind: "subject", cell: (change) => html`
      <p><b>${change.subject}</b> · ${changeText(change) || auditName(change.action)}</p><p class="muted"><${Signature} change=${change} /></p>` },
    { name: t("Before"), kind: "limits side", cell: ({ before }) => html`<${Period} summary=${before} />` },
    { name: t("After"), kind: "limits side", cell: ({ after }) => html`<${Period} summary=${after} />` },
  ];
  return html`
    <${Card} title=${t("History of changes")}>
      ${changes.length ? html`<${Table} kind="sheet" columns=${columns} rows=${changes} />` : html`<p class="muted padded">${t("Nobody has changed anything")}</p>`}
    <//>`;
}

/** @param {{summary: Api.Summary}} props */
function Period({ summary }) {
  const seconds = secondsBetween(summary.from, summary.to);
  if (!summary.starts || seconds <= 0) return html`<span class="muted">${t("Nothing started")}</span>`;
  return html`<${Facts} items=${[
    [t("Starts"), pace(summary.starts / seconds)],
    [t("Refused"), percent(summary.refusal_rate)],
    [t("Failed"), percent(summary.failure_rate)],
    [t("Measured over"), duration(seconds)],
  ]} />`;
}
