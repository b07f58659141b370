import { command } from "../core/api.js";
import { html } from "../core/view.js";
import { Form } from "./dialog.js";
import { Reason, useValues } from "./fields.js";

/**
 * Confirms a change that needs nothing but a reason.
 * @param {{title: string, about: string, verb: string, done: string, route: string}} props
 */
export function Confirm({ route, done, ...form }) {
  const [{ reason }, bind] = useValues({ reason: "" });
  const submit = () => command(route, { reason }).then(() => done);
  return html`<${Form} ...${form} submit=${submit}><${Reason} ...${bind("reason")} /><//>`;
}
