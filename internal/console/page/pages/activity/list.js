// A live list of jobs or batches, from which to cancel or retry.
import { query } from "../../core/api.js";
import { useLive, useResource } from "../../core/resource.js";
import { route, workLink } from "../../core/router.js";
import { mayOperate } from "../../core/session.js";
import { html, useState } from "../../core/view.js";
import { hooksOf, selectionOf, subjectOf } from "../../core/work.js";
import { Badge, Button, Table, When } from "../../parts/basics.js";
import { open } from "../../parts/dialog.js";
import { Loaded, Paging } from "../../parts/page.js";
import { Progress, Remark, runningSpan, Took } from "../../parts/progress.js";
import { t } from "../../text/translate.js";
import { triggerName } from "../../text/words.js";
import { CancelForm, RetryForm } from "./control.js";

export const PAGE_SIZE = 30;

/**
 * Its children are shown when it is empty.
 * @param {{kind: "jobs" | "batches", selection: Api.Selection, showProject?: boolean, children: import("../../core/view.js").Children}} props
 */
export function WorkList({ kind, selection, showProject, children }) {
  const [ticked, setTicked] = useState(/** @type {string[]} */ ([]));
  const { states: state, ...filters } = selection;
  const search = query({ ...filters, state, limit: PAGE_SIZE, cursor: route.value.filters.cursor });
  // Rows stay where they are while some are ticked.
  const list = useResource(`/${kind}${search}`, { frozen: ticked.length > 0 });
  /** @type {Api.Work[]} */
  const rows = useLive(list.data?.items ?? [], list.askedAt);

  /** @param {string} label @param {string[]} ids */
  function tickBox(label, ids) {
    const checked = ids.every((id) => ticked.includes(id));
    const toggle = () => setTicked((last) => (checked ? last.filter((id) => !ids.includes(id)) : [...new Set([...last, ...ids])]));
    return html`<input type="checkbox" aria-label=${label} checked=${checked} onChange=${toggle} />`;
  }

  /** @type {import("../../parts/basics.js").Columns<Api.Work>} */
  const columns = [
    { name: "", kind: "tick", head: tickBox(t("Select all"), rows.map(({ id }) => id)), cell: ({ id }) => tickBox(t("Select {id}", { id }), [id]) },
    { name: t("State"), kind: "state", cell: (work) => html`<${Badge} state=${work.state} />` },
    { name: kind === "jobs" ? t("Job") : t("Batch"), kind: "subject", cell: (work) => html`<${Subject} work=${work} showProject=${showProject} />` },
    { name: t("Trigger"), kind: "trigger", cell: (work) => triggerName(work.trigger) },
    { name: t("Progress"), kind: "gauge", cell: (work) => html`<${Progress} work=${work} />` },
    { name: t("Created"), kind: "when", cell: (work) => html`<${When} at=${work.created_at} />` },
    { name: t("Duration"), kind: "took number", cell: (work) => html`<${Took} ...${runningSpan(work)} />` },
  ];

  return html`
    <section class="card work">
      ${mayOperate() && rows.length > 0 && !ticked.length && kind === "jobs" && !selection.batch && Object.values(selection).some(Boolean) && html`
        <${Bulk} selections=${[selection]}>${t("Every job that matches these filters")}<//>`}
      <${Loaded} resource=${list}>${() => (rows.length ? html`<${Table} kind="work" columns=${columns.slice(mayOperate() ? 0 : 1)} rows=${rows} />` : children)}<//>
      ${ticked.length > 0 && html`
        <${Bulk} floating selections=${kind === "jobs" ? [{ ids: ticked }] : ticked.map(selectionOf)} done=${() => setTicked([])}>
          ${t("{n} selected", { n: ticked.length })}
        <//>`}
    </section>
    <${Paging} next=${list.data?.next} />`;
}

/** @param {{work: Api.Work, showProject?: boolean}} props */
function Subject({ work, showProject }) {
  const { partial, follow_up: followUp } = /** @type {Api.Job} */ (work);
  return html`
    <a href=${workLink(work.id)}>
      ${showProject && html`<span class="muted">${work.project} / </span>`}<b>${hooksOf(work)}</b> ${subjectOf(work) || html`<span class="id">${work.id}</span>`}
    </a>
    <div class="line">
      <${Remark} work=${work} />
      ${(partial || followUp) && html`
        <p class="marks">
          ${partial && html`<${Badge} state="partial" />`}
          ${followUp && html`<a href=${workLink(followUp.id)}>${followUp.hook} <${Badge} state=${followUp.state} /></a>`}
        </p>`}
    </div>`;
}

/** @param {{selections: Api.Selection[], floating?: boolean, done?: () => void, children: string}} props */
const Bulk = ({ selections, floating, done, children }) => html`
  <div class="bulk ${floating ? "floating" : ""}">
    <span>${children}</span>
    <div class="actions">
      <${Button} icon="again" onClick=${() => open(RetryForm, { selections, done })}>${t("Retry…")}<//>
      <${Button} icon="cancelled" onClick=${() => open(CancelForm, { selections, done })}>${t("Cancel…")}<//>
      ${done && html`<${Button} kind="quiet" icon="close" label=${t("Clear the selection")} onClick=${done} />`}
    </div>
  </div>`;
