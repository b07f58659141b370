import { query } from "../../core/api.js";
import { useResource } from "../../core/resource.js";
import { html } from "../../core/view.js";
import { Card, Empty, Table } from "../../parts/basics.js";
import { Loaded, Paging } from "../../parts/page.js";
import { date } from "../../text/format.js";
import { selectionText } from "../../text/recorded.js";
import { t } from "../../text/translate.js";
import { auditName } from "../../text/words.js";
import { changeText } from "./change.js";

/** @param {Api.AuditEntry} entry */
const subjectOf = ({ action, subject }) => (action.startsWith("jobs.") ? selectionText(subject) : subject);

/** @param {{project?: string, cursor?: string, showProject: boolean}} props */
export function Audit({ project, cursor, showProject }) {
  const entries = useResource(`/audit${query({ project, cursor })}`, { pace: 5000 });

  /** @type {import("../../parts/basics.js").Columns<Api.AuditEntry>} */
  const columns = [
    { name: t("What"), kind: "subject", cell: (entry) => html`
      <p><b>${auditName(entry.action)}</b> ${showProject && entry.project && html`<span class="muted">${entry.project} / </span>`}${subjectOf(entry)}</p>
      <p class="muted text">${changeText(entry)}</p>` },
    { name: t("Reason"), cell: ({ reason }) => reason && html`<q>${reason}</q>` },
    { name: t("Who"), kind: "who", cell: ({ by }) => by },
    { name: t("When"), kind: "date", cell: ({ at }) => date(at) },
  ];

  return html`
    <${Card}>
      <${Loaded} resource=${entries}>${(/** @type {Api.List<Api.AuditEntry>} */ { items }) => items.length
        ? html`<${Table} columns=${columns} rows=${items} />`
        : html`<${Empty} icon="sheet" title=${t("Nobody has changed anything")}>${t("Each cancel, retry and change is kept here, with who made it and why.")}<//>`}
      <//>
    <//>
    <${Paging} next=${entries.data?.next} />`;
}
