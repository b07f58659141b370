import { Problem } from "../core/api.js";
import { session, signIn } from "../core/session.js";
import { html, useState } from "../core/view.js";
import { Button } from "../parts/basics.js";
import { Fault } from "../parts/dialog.js";
import { Field, useValues } from "../parts/fields.js";
import { Logo } from "../parts/icon.js";
import { Heading } from "../parts/page.js";
import { Preferences } from "../parts/shell.js";
import { t } from "../text/translate.js";

/** People paste the whole link as often as its token. @param {string} text */
const secretIn = (text) => (text.includes("#token=") ? (new URLSearchParams(text.split("#")[1]).get("token") ?? "") : text).trim();

export function SignIn() {
  const [{ token }, bind] = useValues({ token: "" });
  const [refusal, setRefusal] = useState(/** @type {Problem | undefined} */ (undefined));
  const problem = refusal ?? session.value.problem;

  /** @param {Event} event */
  function submit(event) {
    event.preventDefault();
    signIn(secretIn(token)).catch((error) => setRefusal(Problem.of(error)));
  }

  return html`
    <main class="sign-in">
      <${Logo} />
      <form class="card" onSubmit=${submit}>
        <${Heading} title=${t("Sign in")} about=${t("Open the sign-in link that you were given, or paste it here.")} />
        <${Fault.Provider} value=${problem && new Problem(problem.status, problem.message, "token")}>
          <${Field} ...${bind("token")} label=${t("Link or token")} type="password" required autofocus
            hint=${t("Whoever runs this server can make you one, with “ecluse token”.")} />
        <//>
        <${Button} type="submit" kind="primary">${t("Sign in")}<//>
      </form>
      <div class="actions"><${Preferences} /></div>
    </main>`;
}
