// Runs a hook once, now.
import { command, parse, path, Problem } from "../../core/api.js";
import { follow } from "../../core/following.js";
import { go, workLink } from "../../core/router.js";
import { html } from "../../core/view.js";
import { Form } from "../../parts/dialog.js";
import { Field, useValues } from "../../parts/fields.js";
import { t } from "../../text/translate.js";

/** @param {string} text */
function inputOf(text) {
  try {
    return text.trim() ? parse(text) : undefined;
  } catch {
    throw new Problem(422, t("This is not JSON. Text goes between double quotes."), "input");
  }
}

/** @param {{project: Api.Project, hook: Api.Hook}} props */
export function TestForm({ project, hook }) {
  const [{ input, commit, repo }, bind] = useValues({ input: "", commit: "", repo: "" });
  const onPush = hook.triggers.includes("push");

  async function submit() {
    /** @type {Api.Batch} */
    const batch = await command(path`/projects/${project.name}/hooks/${hook.name}/runs`, { input: inputOf(input), commit: commit.trim(), repo });
    follow(batch);
    go(workLink(batch.id));
    return t("Test run started");
  }

  return html`
    <${Form} title=${t("Test {hook}", { hook: `${project.name}/${hook.name}` })} verb=${t("Run now")} submit=${submit}
      about=${t("The hook really runs, within its queue's limits. Its schedule is left as it is.")}>
      ${onPush && project.repos.length > 1 && html`
        <${Field} ...${bind("repo")} label=${t("Repository")} choices=${[["", t("The hook's own")], ...project.repos.map(({ name }) => [name, name])]} />`}
      ${onPush && html`<${Field} ...${bind("commit")} label=${t("Commit, branch or tag (optional)")} hint=${t("By default, the latest commit of the default branch.")} />`}
      <${Field} ...${bind("input")} label=${t("Input, as JSON (optional)")} rows=${3} spellcheck=${false} placeholder='{"page": "intro.md"}' />
    <//>`;
}
