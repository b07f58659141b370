// The frame of a page: its heading, tabs, filters and paging.
import { go, refined, route } from "../core/router.js";
import { html, useLayoutEffect } from "../core/view.js";
import { t } from "../text/translate.js";
import { problemText } from "../text/words.js";
import { Empty, Note } from "./basics.js";
import { Icon } from "./icon.js";

/** @import { Children } from "../core/view.js" */

/** @param {{title: string, badges?: Children, about?: Children, back?: [href: string, name: string], children?: Children}} props */
export function Heading({ title, badges, about, back, children }) {
  useLayoutEffect(() => void (document.title = `${title} · Écluse`), [title]);
  return html`
    <header class="heading">
      <div>
        ${back && html`<a class="back" href=${back[0]}><${Icon} name="back" />${back[1]}</a>`}
        <div class="title"><h1>${title}</h1>${badges}</div>
        ${about && html`<p>${about}</p>`}
      </div>
      <div class="actions">${children}</div>
    </header>`;
}

/**
 * Shows a resource once it has come, or why it has not.
 * @template T
 * @param {{resource: import("../core/resource.js").Resource<T>, children: (data: T) => Children}} props
 */
export function Loaded({ resource: { data, problem }, children }) {
  if (problem?.status === 404) {
    return html`<${Empty} icon="cancelled" title=${t("Nothing is at this address")}>${t("The link may be wrong, or the work may have been archived.")}<//>`;
  }
  // The shell already says when the server is away.
  const worthSaying = problem && (!data || (problem.status !== 0 && problem.status !== 503));
  return html`
    ${worthSaying && html`<${Note} tone="bad">${problemText(problem)}<//>`}
    ${data ? children(data) : !problem && html`<div class="loading" role="status" aria-label=${t("Loading")} />`}`;
}

/** Links that set one filter. @param {{label: string, name: string, value: string, choices: [string, string][]}} props */
export const Tabs = ({ label, name, value, choices }) => html`
  <nav class="tabs" aria-label=${label}>
    ${choices.map(([choice, text]) => html`<a href=${refined({ [name]: choice })} aria-current=${choice === value}>${text}</a>`)}
  </nav>`;

/** A list that sets one filter. @param {{name: string, any: string, choices: [string, string][]}} props */
export function Filter({ name, any, choices }) {
  const value = route.value.filters[name] ?? "";
  const unlisted = value && !choices.some(([choice]) => choice === value) ? [[value, value]] : [];
  /** @param {{currentTarget: HTMLSelectElement}} event */
  const choose = (event) => go(refined({ [name]: event.currentTarget.value }));
  return html`
    <select name=${name} class=${value ? "set" : ""} aria-label=${any} value=${value} onChange=${choose}>
      ${[["", any], ...choices, ...unlisted].map(([choice, text]) => html`<option key=${choice} value=${choice}>${text}</option>`)}
    </select>`;
}

/** Shown only where there is a choice to make. @param {{projects: Api.Project[]}} props */
export const ProjectFilter = ({ projects }) =>
  (projects.length > 1 || route.value.filters.project) &&
  html`<${Filter} name="project" any=${t("All projects")} choices=${projects.map(({ name }) => [name, name])} />`;

/** @param {{next?: string}} props */
export function Paging({ next }) {
  const { cursor } = route.value.filters;
  return (cursor || next) && html`
    <nav class="paging" aria-label=${t("Pages")}>
      ${cursor && html`<a class="button" href=${refined({})}>${t("Newest")}</a>`}
      ${next && html`<a class="button" href=${refined({ cursor: next })}>${t("Older")}</a>`}
    </nav>`;
}
