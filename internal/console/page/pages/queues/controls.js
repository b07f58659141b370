// Pausing a queue, and changing its limits.
import { command, path } from "../../core/api.js";
import { html } from "../../core/view.js";
import { Button } from "../../parts/basics.js";
import { Confirm } from "../../parts/confirm.js";
import { Form, open } from "../../parts/dialog.js";
import { Field, Reason, useValues } from "../../parts/fields.js";
import { t, vocabulary } from "../../text/translate.js";
import { settingName, settingValue } from "../../text/words.js";

const settingHint = vocabulary({
  concurrency: "A number of jobs.", min_delay: "Such as 200ms or 2s.", rate: "Starts, such as 500/1m, 10000/1d.",
  budget: "Cost units, such as 200000/1m.", "per_key.concurrency": "A number of jobs.", "per_key.min_delay": "Such as 200ms or 2s.",
  adaptive: "Slows down when the provider refuses.",
});

/** @param {Api.Queue} queue @param {string} verb */
const queueRoute = ({ project, name }, verb) => path`/projects/${project}/queues/${name}/${verb}`;

/** Every project has a queue named "default". @param {Api.Queue} queue */
const fullName = ({ project, name }) => `${project}/${name}`;

/** @param {{queue: Api.Queue}} props */
export function QueueControls({ queue }) {
  /** @type {(action: string, verb: string, about: string, done: string) => () => void} */
  const confirm = (action, verb, about, done) => () =>
    open(Confirm, { title: t("Queue {name}", { name: fullName(queue) }), about, verb, done, route: queueRoute(queue, action) });
  const pause = confirm("pause", t("Pause"), t("Running jobs finish. Nothing else starts until the queue is resumed."), t("Queue paused"));
  const resume = confirm("resume", t("Resume"), t("Jobs start again, within the limits."), t("Queue resumed"));
  const reset = confirm("reset", t("Reset"), t("The limits in the project file apply again, and the learned pace is forgotten."), t("Queue reset"));
  const resettable = queue.learned || queue.settings.some(({ override }) => override);
  return html`
    ${resettable && html`<${Button} kind="quiet" onClick=${reset}>${t("Reset")}<//>`}
    ${queue.paused || queue.state === "held"
      ? html`<${Button} kind="primary" icon="play" onClick=${resume}>${t("Resume")}<//>`
      : html`<${Button} icon="pause" onClick=${pause}>${t("Pause")}<//>`}
    <${Button} icon="sliders" onClick=${() => open(LimitsForm, { queue })}>${t("Change limits…")}<//>`;
}

/** @param {{queue: Api.Queue, suggested?: Record<string, string>}} props */
export function LimitsForm({ queue, suggested }) {
  /** @type {Record<string, string>} */
  const initial = Object.fromEntries(queue.settings.map(({ name, value }) => [name, value === "none" ? "" : value]));
  const [values, bind] = useValues(Object.assign({ reason: "" }, initial, suggested));
  // Only what changed is sent, so that the other limits go on following the file.
  const changes = queue.settings.flatMap(({ name }) => (values[name].trim() === initial[name] ? [] : [[name, values[name].trim() || "none"]]));
  const submit = () =>
    command(queueRoute(queue, "set"), { settings: Object.fromEntries(changes), reason: values.reason }).then(() => t("Limits changed"));

  /** @param {Api.Setting} setting */
  const field = ({ name, value, file }) => html`
    <${Field} ...${bind(name, `settings.${name}`)} label=${settingName(name)} placeholder=${t("No limit")}
      choices=${name === "adaptive" ? [["true", t("Yes")], ["false", t("No")]] : undefined}
      hint=${`${settingHint(name)} ${value === file ? "" : t("In the file: {value}", { value: settingValue(file) })}`} />`;

  return html`
    <${Form} title=${t("Limits of {name}", { name: fullName(queue) })} verb=${t("Apply")} submit=${submit} disabled=${changes.length === 0}
      about=${t("A change applies at once. It lasts until it is reset, or until the file's value changes.")}>
      <div class="pair">${queue.settings.map(field)}</div>
      <${Reason} ...${bind("reason")} required />
    <//>`;
}
