import { command } from "../core/api.js";
import { html } from "../core/view.js";
import { Form } from "./dialog.js";
import { Reason, useValues } from "./fields.js";

/**
 * Confirms a change that needs nothing but a reason.
 * @param {{title: string, about: string, verb: string, done: string, route: string, body?: object}} props
 */
export function Confirm({ route, body, done, ...form }) {
  const [{ reason }, bind] = useValues({ reason: "" });
  const submit = () => command(route, { ...body, reason }).then(() => done);
  return html`<${Form} ...${form} submit=${submit}><${Reason} ...${bind("reason")} /><//>`;
}
