// What keeps going wrong, and who changed what.
import { query } from "../../core/api.js";
import { useResource } from "../../core/resource.js";
import { link, workLink } from "../../core/router.js";
import { html } from "../../core/view.js";
import { Badge, Card, Empty, Table, When } from "../../parts/basics.js";
import { Heading, Loaded, Paging, ProjectFilter, Tabs } from "../../parts/page.js";
import { Took } from "../../parts/progress.js";
import { say } from "../../text/phrases.js";
import { t } from "../../text/translate.js";
import { kindName } from "../../text/words.js";
import { Audit } from "./audit.js";

/** @param {import("../../app.js").PageProps} props */
export function AlertsPage({ filters: { view = "alerts", project, cursor }, projects }) {
  const List = view === "audit" ? Audit : Alerts;
  return html`
    <${Heading} title=${t("Alerts and audit")} about=${t("What keeps going wrong, and who changed what.")} />
    <div class="toolbar">
      <${Tabs} label=${t("Show")} name="view" value=${view} choices=${[["alerts", t("Alerts")], ["audit", t("Audit log")]]} />
      <${ProjectFilter} projects=${projects} />
    </div>
    <${List} project=${project} cursor=${cursor} showProject=${projects.length > 1} />`;
}

/** @param {{project?: string, cursor?: string, showProject: boolean}} props */
function Alerts({ project, cursor, showProject }) {
  const current = useResource(`/alerts${query({ project, state: "open", limit: 1000 })}`);
  const past = useResource(`/alerts${query({ project, state: "cleared", cursor })}`);

  /** @type {import("../../parts/basics.js").Columns<Api.Alert>} */
  const columns = [
    { name: t("State"), kind: "state", cell: ({ state }) => html`<${Badge} state=${state} />` },
    { name: t("Alert"), kind: "subject", cell: (alert) => html`
      <a href=${placeOf(alert)}>${kindName(alert.kind)} ${showProject && html`<span class="muted">${alert.project} / </span>`}<b>${alert.subject}</b></a>
      <p class="muted text">${say(alert.phrase, alert.message)}</p>` },
    { name: t("Opened"), kind: "when", cell: (alert) => html`<${When} at=${alert.opened_at} />` },
    { name: t("Duration"), kind: "took number", cell: (alert) => html`<${Took} from=${alert.opened_at} to=${alert.cleared_at} />` },
  ];

  return html`
    <${Card} title=${t("Open alerts")}>
      <${Loaded} resource=${current}>${(/** @type {Api.List<Api.Alert>} */ { items }) => items.length
        ? html`<${Table} columns=${columns} rows=${items} />`
        : html`<${Empty} icon="succeeded" title=${t("All is well")}>
            ${t("An alert opens when jobs keep failing, a schedule overruns or a queue holds. It clears by itself.")}
          <//>`}
      <//>
    <//>
    ${past.data?.items.length > 0 && html`<${Card} title=${t("Past alerts")}><${Table} columns=${columns} rows=${past.data.items} /><//>`}
    <${Paging} next=${past.data?.next} />`;
}

/** Where to look into an alert. @param {Api.Alert} alert */
const placeOf = ({ job, kind, project }) => (job ? workLink(job) : link(kind === "queue" ? "queues" : "hooks", { project }));
