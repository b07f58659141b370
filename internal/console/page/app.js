// Chooses the page for the address.
import { language } from "./core/preferences.js";
import { useResource } from "./core/resource.js";
import { route } from "./core/router.js";
import { session } from "./core/session.js";
import { useSignal } from "./core/signal.js";
import { html, useEffect, useErrorBoundary, useRef } from "./core/view.js";
import { ActivityPage } from "./pages/activity/activity.js";
import { BatchPage } from "./pages/activity/batch.js";
import { JobPage } from "./pages/activity/job.js";
import { AlertsPage } from "./pages/alerts/alerts.js";
import { HooksPage } from "./pages/hooks/hooks.js";
import { QueuesPage } from "./pages/queues/queues.js";
import { SheetPage } from "./pages/sheet/sheet.js";
import { SignIn } from "./pages/sign-in.js";
import { Note } from "./parts/basics.js";
import { Overlays } from "./parts/dialog.js";
import { Following } from "./parts/following.js";
import { Loaded } from "./parts/page.js";
import { Outage, Sidebar } from "./parts/shell.js";
import { t } from "./text/translate.js";

/** @typedef {{id: string, filters: import("./core/router.js").Filters, projects: Api.Project[]}} PageProps */

const PAGES = new Map(Object.entries({
  activity: ActivityPage, jobs: JobPage, batches: BatchPage, hooks: HooksPage, queues: QueuesPage, sheet: SheetPage, alerts: AlertsPage,
}));

export function App() {
  const { status, caller } = useSignal(session);
  const { page, id, filters } = useSignal(route);
  const spoken = useSignal(language);
  const main = useRef(/** @type {HTMLElement | null} */ (null));
  const enter = () => main.current?.focus({ preventScroll: true });

  useEffect(() => {
    scrollTo(0, 0);
    if (document.activeElement !== document.body) enter();
  }, [page, id, filters.cursor]);

  if (status === "out") return html`<${SignIn} />`;
  return html`
    <div class="shell" key="${spoken} ${caller?.name}">
      <button class="skip button" onClick=${enter}>${t("Skip to the content")}</button>
      <${Sidebar} section=${page === "jobs" || page === "batches" ? "activity" : page} />
      <main ref=${main} tabindex="-1">
        <${Outage} />
        <${Following} />
        ${caller && html`<${Content} />`}
      </main>
      <${Overlays} />
    </div>`;
}

function Content() {
  const { page, id, filters } = route.value;
  const projects = useResource("/projects", { pace: 10_000 }).data?.items ?? [];
  return html`<${Page} key="${page}/${id}" page=${page} id=${id} filters=${filters} projects=${projects} />`;
}

/** @param {PageProps & {page: string}} props */
function Page({ page, ...props }) {
  const [crash] = useErrorBoundary((error) => reportError(error));
  const Chosen = PAGES.get(page);
  if (crash) return html`<${Note} tone="bad">${t("This page met an error. Reload it, or open another.")}<//>`;
  return Chosen ? html`<${Chosen} ...${props} />` : html`<${Loaded} resource=${{ problem: { status: 404 } }} />`;
}
