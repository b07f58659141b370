// The fields of a form. A field's name is that of the request field it fills, so a refusal finds it.
import { html, useContext, useId, useState } from "../core/view.js";
import { t } from "../text/translate.js";
import { problemText } from "../text/words.js";
import { Fault } from "./dialog.js";

/** @import { Children } from "../core/view.js" */

/**
 * Holds a form's values. Spread bind("key") on the field for one.
 * @template {object} Values
 * @param {Values} initial
 */
export function useValues(initial) {
  const [values, setValues] = useState(initial);
  /** @param {keyof Values & string} key @param {string} [name] */
  const bind = (key, name = key) => ({
    name,
    value: values[key],
    set: (/** @type {unknown} */ value) => setValues((last) => ({ ...last, [key]: value })),
  });
  return /** @type {const} */ ([values, bind]);
}

/** @param {{id: string, name: string, hint?: Children}} props */
function Remarks({ id, name, hint }) {
  const problem = useContext(Fault);
  return html`
    <div id=${id} class="remarks">
      ${problem?.field === name && html`<p class="error" role="alert" title=${problem.message}>${problemText(problem)}</p>`}${hint && html`<p>${hint}</p>`}
    </div>`;
}

/**
 * A text input or, with choices, a list.
 * @param {{name: string, label: string, value: string, set: (value: string) => void, hint?: Children, choices?: [string, string][], rows?: number}} props
 */
export function Field({ label, set, hint, choices, ...control }) {
  const id = useId();
  const Control = choices ? "select" : control.rows ? "textarea" : "input";
  return html`
    <div class="field">
      <label for=${id}>${label}</label>
      <${Control} id=${id} autocomplete="off" aria-invalid=${useContext(Fault)?.field === control.name} aria-describedby="${id}-remarks"
        onInput=${(/** @type {{currentTarget: HTMLInputElement}} */ event) => set(event.currentTarget.value)} ...${control}>
        ${choices?.map(([value, text]) => html`<option key=${value} value=${value}>${text}</option>`)}
      <//>
      <${Remarks} id="${id}-remarks" name=${control.name} hint=${hint} />
    </div>`;
}

/** @param {{name: string, label: string, value: boolean, set: (value: boolean) => void}} props */
export const Check = ({ name, label, value, set }) => html`
  <label class="check"><input type="checkbox" name=${name} checked=${value} onChange=${() => set(!value)} />${label}</label>`;

/** Any number of names. @param {{name: string, label: string, value: string[], set: (value: string[]) => void, choices: string[], hint?: string}} props */
export const Checks = ({ name, label, value, set, choices, hint }) => html`
  <fieldset class="field">
    <legend>${label}</legend>
    <div class="checks">${choices.map((choice) => html`
      <${Check} name=${name} label=${choice} value=${value.includes(choice)}
        set=${(/** @type {boolean} */ on) => set(on ? [...value, choice] : value.filter((other) => other !== choice))} />`)}
    </div>
    <${Remarks} id="${name}-remarks" name=${name} hint=${hint} />
  </fieldset>`;

/** @param {{required?: boolean}} props */
export const Reason = (props) => html`
  <${Field} label=${props.required ? t("Reason") : t("Reason (optional)")} hint=${t("Kept in the audit log with your name.")} ...${props} />`;
