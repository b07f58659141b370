// What surrounds every page: the menu, the state of the connection, and the account.
import { language, theme } from "../core/preferences.js";
import { useResource } from "../core/resource.js";
import { link, route } from "../core/router.js";
import { session, signOut } from "../core/session.js";
import { useSignal } from "../core/signal.js";
import { checkStatus, connection } from "../core/socket.js";
import { html } from "../core/view.js";
import { t, vocabulary } from "../text/translate.js";
import { roleName } from "../text/words.js";
import { Button, Note } from "./basics.js";
import { Icon, Logo } from "./icon.js";

const sectionName = vocabulary({ activity: "Activity", hooks: "Hooks", queues: "Queues", sheet: "Sheet", alerts: "Alerts" });
const connectionName = vocabulary({ connecting: "Connecting", live: "Live", lost: "Offline" });

/** @param {{section: string}} props */
export function Sidebar({ section }) {
  const state = useSignal(connection);
  const { caller } = session.value;
  const { project } = route.value.filters;
  return html`
    <header class="sidebar">
      <a class="home" href=${link("activity")}><${Logo} /></a>
      <nav class="menu" aria-label=${t("Pages")}>${sectionName.choices().map(([name, text]) => html`
        <a href=${link(name, { project })} aria-current=${name === section && "page"}>
          <${Icon} name=${name} /><span>${text}</span>${name === "alerts" && caller && html`<${OpenAlerts} />`}
        </a>`)}
      </nav>
      <p class="connection ${state}" role="status">${connectionName(state)}</p>
      <div class="account">
        <p>${caller && html`<b>${caller.name}</b><span>${[roleName(caller.role), caller.project].filter(Boolean).join(" · ")}</span>`}</p>
        <${Preferences} />
        <${Button} kind="quiet" icon="exit" label=${t("Sign out")} onClick=${signOut} />
      </div>
    </header>`;
}

function OpenAlerts() {
  const count = useResource("/alerts?state=open&limit=99", { pace: 3000 }).data?.items.length;
  return count > 0 && html`<b class="count">${count}</b>`;
}

export function Preferences() {
  const [code, name] = language.value === "fr" ? ["en", "English"] : ["fr", "Français"];
  return html`
    <${Button} kind="quiet" lang=${code} label=${name} onClick=${language.toggle}>${code.toUpperCase()}<//>
    <${Button} kind="quiet" icon="theme" label=${t("Switch between light and dark")} onClick=${theme.toggle} />`;
}

export function Outage() {
  const lost = useSignal(connection) === "lost";
  const { caller, problem } = session.value;
  return (caller ? lost : problem) && html`
    <${Note} tone="warn">
      <span><b>${t("The connection to the server is lost.")}</b> ${t("What you see may be out of date. Reconnecting…")}</span>
      ${caller && html`<${Button} onClick=${checkStatus}>${t("Check status")}<//>`}
    <//>`;
}
