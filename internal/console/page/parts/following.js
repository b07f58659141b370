// The panel of followed work, on every page.
import { follow, followed, stopFollowing, unfollow } from "../core/following.js";
import { workLink } from "../core/router.js";
import { session } from "../core/session.js";
import { useSignal } from "../core/signal.js";
import { checkStatus } from "../core/socket.js";
import { html } from "../core/view.js";
import { hasEnded, hooksOf, subjectOf } from "../core/work.js";
import { t } from "../text/translate.js";
import { triggerName } from "../text/words.js";
import { Badge, Button } from "./basics.js";
import { Progress, Remark } from "./progress.js";

export function Following() {
  const items = useSignal(followed);
  const ended = items.filter(({ work }) => hasEnded(work)).length;
  return items.length > 0 && html`
    <section class="card following" aria-label=${t("Following")}>
      <header>
        <h2>${t("Following")} <small aria-live="polite">${t("{n} of {total} ended", { n: ended, total: items.length })}</small></h2>
        <div class="actions">
          ${ended < items.length && html`<${Button} kind="quiet" icon="again" onClick=${checkStatus}>${t("Check status")}<//>`}
          <${Button} kind="quiet" icon="close" onClick=${stopFollowing}>${t("Stop following")}<//>
        </div>
      </header>
      <ul class="brief">${items.map((item) => html`<${Brief} key=${item.work.id} ...${item} showProject=${!session.value.caller?.project} />`)}</ul>
    </section>`;
}

/** One line of a short list. @param {{work: Api.Work, stale?: boolean, showProject?: boolean}} props */
export const Brief = ({ work, stale, showProject }) => html`
  <li class=${stale ? "stale" : ""}>
    <${Badge} state=${stale ? "stale" : work.state} />
    <div class="subject">
      <a href=${workLink(work.id)}>
        ${showProject && html`<span class="muted">${work.project} / </span>`}<b>${hooksOf(work)}</b> ${subjectOf(work) || triggerName(work.trigger)}
      </a>
      ${stale ? html`<p class="remark">${t("As last seen. Waiting for the server to confirm it.")}</p>` : html`<${Remark} work=${work} />`}
    </div>
    <${Progress} work=${work} />
  </li>`;

/** @param {{work: Api.Work}} props */
export function FollowButton({ work }) {
  const following = useSignal(followed).some((item) => item.work.id === work.id);
  return !hasEnded(work) && html`
    <${Button} icon="eye" onClick=${() => (following ? unfollow(work.id) : follow(work))}>${following ? t("Unfollow") : t("Follow")}<//>`;
}
