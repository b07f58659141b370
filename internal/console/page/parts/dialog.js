// Forms, which open in a dialog, and the short message that follows one.
import { Problem } from "../core/api.js";
import { route } from "../core/router.js";
import { Signal, useSignal } from "../core/signal.js";
import { createContext, html, useLayoutEffect, useRef, useState } from "../core/view.js";
import { t } from "../text/translate.js";
import { problemText } from "../text/words.js";
import { Button, Note } from "./basics.js";
import { Icon } from "./icon.js";

/** @import { Children } from "../core/view.js" */

/** @type {Signal<Children>} */
const opened = new Signal(null);
const announcement = new Signal("");
let fading = 0;

/** The form's problem, for the field that it names. */
export const Fault = createContext(/** @type {Problem | undefined} */ (undefined));

/**
 * @template Props
 * @param {(props: Props) => Children} Dialog a component that draws a Form
 * @param {Props} props
 */
export const open = (Dialog, props) => opened.set(html`<${Dialog} ...${props} />`);

route.listen(() => opened.set(null));

/** @param {string} message */
function announce(message) {
  announcement.set(message);
  clearTimeout(fading);
  fading = setTimeout(() => announcement.set(""), 5000);
}

export function Overlays() {
  const message = useSignal(announcement);
  useLayoutEffect(() => () => opened.set(null), []);
  return html`
    ${useSignal(opened)}
    <div class="toasts" role="status">${message && html`<p class="toast"><${Icon} name="succeeded" />${message}</p>`}</div>`;
}

/**
 * @param {object} props
 * @param {string} props.title
 * @param {string} [props.about]
 * @param {string} props.verb what the main button does
 * @param {() => Promise<string>} props.submit resolves to what to tell the user, or throws a Problem
 * @param {Problem} [props.problem] one that a preview found
 * @param {boolean} [props.disabled]
 * @param {boolean} [props.danger]
 * @param {Children} [props.preview] shown beside the fields
 * @param {Children} props.children
 */
export function Form({ title, about, verb, submit, problem: foreseen, disabled, danger, preview, children }) {
  const dialog = useRef(/** @type {HTMLDialogElement | null} */ (null));
  const [{ busy, refusal }, setOutcome] = useState(/** @type {{busy?: boolean, refusal?: Problem}} */ ({}));
  const problem = refusal ?? foreseen;
  const field = /** @type {HTMLElement | null | undefined} */ (problem && dialog.current?.querySelector(`[name="${CSS.escape(problem.field)}"]`));
  const close = () => dialog.current?.close();

  useLayoutEffect(() => {
    dialog.current?.showModal();
    /** @type {HTMLElement | null | undefined} */ (dialog.current?.querySelector(".fields :is(input, select, textarea):not(details *)"))?.focus();
  }, []);
  useLayoutEffect(() => {
    field?.closest("details")?.setAttribute("open", "");
    if (refusal) field?.focus();
  }, [problem]);

  /** @param {Event} event */
  async function send(event) {
    event.preventDefault();
    if (busy || disabled) return;
    setOutcome({ busy: true });
    try {
      announce(await submit());
      close();
    } catch (error) {
      setOutcome({ refusal: Problem.of(error) });
    }
  }

  return html`
    <dialog ref=${dialog} class=${preview ? "wide" : ""} aria-labelledby="dialog-title" onClose=${() => opened.set(null)}>
      <form onSubmit=${send} onInput=${() => refusal && setOutcome({})}>
        <header><h2 id="dialog-title">${title}</h2>${about && html`<p>${about}</p>`}</header>
        <div class="body">
          <div class="fields">
            <${Fault.Provider} value=${problem}>${children}<//>
            ${problem && !field && html`<${Note} tone="bad">${problemText(problem)}<//>`}
          </div>
          ${preview}
        </div>
        <footer>
          <${Button} onClick=${close}>${t("Close")}<//>
          <${Button} type="submit" kind=${danger ? "danger" : "primary"} icon=${busy && "running"} disabled=${disabled}>${verb}<//>
        </footer>
      </form>
    </dialog>`;
}
