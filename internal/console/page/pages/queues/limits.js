import { html } from "../../core/view.js";
import { Facts, Signature } from "../../parts/basics.js";
import { t } from "../../text/translate.js";
import { settingName, settingValue } from "../../text/words.js";

/** The limits in force. One that was changed live shows the file's value, and who changed it. @param {{queue: Api.Queue}} props */
export const Limits = ({ queue: { settings } }) => html`
  <${Facts} items=${settings
    .filter(({ value, override }) => override || value !== "none")
    .map(({ name, value, override }) => [settingName(name), html`<b class=${override ? "changed" : ""}>${settingValue(value)}</b>`])} />
  ${settings.map(({ name, file, override }) => override && html`
    <p class="override">
      <span class="changed">${settingName(name)}</span> · ${t("In the file: {value}", { value: settingValue(file) })} · <${Signature} change=${override} />
    </p>`)}`;
