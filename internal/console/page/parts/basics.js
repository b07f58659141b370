// The small pieces that every page is made of.
import { clock, useSignal } from "../core/signal.js";
import { html } from "../core/view.js";
import { date, number, relative } from "../text/format.js";
import { t } from "../text/translate.js";
import { conditionName, stateName } from "../text/words.js";
import { Icon } from "./icon.js";

/** @import { Children } from "../core/view.js" */
/** @import { IconName } from "./icon.js" */

/** @type {Record<string, [tone: string, icon: IconName]>} */
const LOOKS = {
  running: ["busy", "running"], cancelling: ["warn", "running"], succeeded: ["good", "succeeded"], cleared: ["good", "succeeded"],
  failed: ["bad", "failed"], permanent: ["bad", "failed"], blocked: ["bad", "warning"], held: ["bad", "warning"], open: ["bad", "warning"],
  throttled: ["warn", "clock"], transient: ["warn", "again"], interrupted: ["warn", "again"], partial: ["warn", "warning"],
  paused: ["warn", "pause"], cancelled: ["plain", "cancelled"], skipped: ["plain", "cancelled"], idle: ["plain", "succeeded"],
};

/** A state in a word, an icon and a colour. @param {{state: string}} props */
export function Badge({ state }) {
  const [tone, icon] = LOOKS[state] ?? ["plain", "clock"];
  return html`<span class="badge ${tone}"><${Icon} name=${icon} />${conditionName(stateName(state))}</span>`;
}

/** @param {{icon?: IconName, kind?: "primary" | "danger" | "quiet", label?: string, children?: Children}} props a label alone names an icon */
export const Button = ({ icon, kind, label, children, ...rest }) => html`
  <button type="button" class="button ${kind ?? ""}" aria-label=${label} title=${label} ...${rest}>
    ${icon && html`<${Icon} name=${icon} />`}${children}
  </button>`;

/** A time from now, which keeps itself up to date. @param {{at: Api.Time}} props */
export function When({ at }) {
  useSignal(clock);
  return html`<time datetime=${at} title=${date(at)}>${relative(at)}</time>`;
}

/** Who made a change, when and why. @param {{change: Api.Change}} props */
export const Signature = ({ change }) => html`
  <span>${change.by === "file" ? t("the project file") : change.by}, <${When} at=${change.at} />${change.reason && html` · <q>${change.reason}</q>`}</span>`;

/** @param {{title?: Children, aside?: Children, children: Children}} props */
export const Card = ({ title, aside, children }) => html`
  <section class="card">
    ${title && html`<header><h2>${title}</h2><div class="actions">${aside}</div></header>`}${children}
  </section>`;

/** @param {{tone?: "bad" | "warn" | "busy" | "good", children: Children}} props */
export const Note = ({ tone = "busy", children }) => html`
  <div class="note ${tone}" role=${tone === "bad" ? "alert" : "note"}>
    <${Icon} name=${{ busy: "info", good: "succeeded", bad: "warning", warn: "warning" }[tone]} /><div>${children}</div>
  </div>`;

/** Says why there is nothing, and what to do next. @param {{icon: IconName, title: string, action?: Children, children?: Children}} props */
export const Empty = ({ icon, title, action, children }) => html`
  <div class="empty"><${Icon} name=${icon} /><strong>${title}</strong><p>${children}</p>${action}</div>`;

/** Names with their values. Those with no value are left out. @param {{items: [string, Children][]}} props */
export const Facts = ({ items }) => html`
  <dl class="facts">${items.map(([name, value]) => value ? html`<div><dt>${name}</dt><dd>${value}</dd></div>` : null)}</dl>`;

/** A row of large figures. @param {{items: {label: string, value?: number | string, tone?: string, href?: string}[]}} props */
export const Figures = ({ items }) => html`
  <div class="figures">${items.map(({ label, value = "–", tone = "", href }) => html`
    <${href ? "a" : "div"} class="figure ${Number(value) > 0 ? tone : ""}" href=${href}>
      <span>${label}</span><strong>${typeof value === "number" ? number(value) : value}</strong>
    <//>`)}
  </div>`;

/** @param {{value: unknown}} props */
export const Code = ({ value }) => html`<pre class="code" tabindex="0">${typeof value === "string" ? value : JSON.stringify(value, null, 2)}</pre>`;

/**
 * On a phone, each row becomes a card whose cells carry their column's name.
 * @template Row
 * @param {{columns: {name: string, head?: Children, kind?: string, cell: (row: Row) => Children}[], rows: Row[], kind?: string}} props
 */
export const Table = ({ columns, rows, kind = "" }) => html`
  <div class="columns">
    <table class="table ${kind}">
      <thead><tr>${columns.map(({ name, head, kind }) => html`<th scope="col" class=${kind}>${head ?? name}</th>`)}</tr></thead>
      <tbody>${rows.map((row, index) => html`
        <tr key=${/** @type {{id?: string}} */ (row).id ?? index}>
          ${columns.map(({ name, kind, cell }) => html`<td class=${kind} data-name=${name}>${cell(row)}</td>`)}
        </tr>`)}
      </tbody>
    </table>
  </div>`;

/**
 * @template Row
 * @typedef {Parameters<typeof Table<Row>>[0]["columns"]} Columns
 */
