// The sentences that the server sends with a code, so that they can be read in either language.
import { capitalised } from "./format.js";
import { errorText } from "./recorded.js";
import { t } from "./translate.js";

/** @type {Record<string, import("./translate.js").Message>} */
const PHRASES = {
  "wait.hook_gone": "Its hook is no longer declared",
  "wait.unattended": "No Écluse process is running it",
  "wait.backoff": "Backing off before its next attempt",
  "wait.not_due": "Not due yet",
  "wait.key": "Its key is at its limit",
  "wait.order": "An earlier job must end first",
  "wait.turn": "Waiting for its turn",
  "wait.queue_gone": "Its queue is no longer declared",
  "wait.paused": "The queue was paused by {by}",
  "wait.concurrency": "The queue runs {n} at a time",
  "wait.min_delay": "Keeping the delay between starts",
  "wait.rate": "The rate is used up",
  "wait.budget": "The budget is used up",
  "wait.learned_pace": "Keeping to the pace learned from the provider",
  "wait.quota": "The provider reports its quota used up",
  "wait.resuming": "Resuming gently after a pause",
  "wait.throttled": "The provider asked for a pause",
  "hold.outage": "The provider seems to be down, so the queue holds its jobs",
  "hold.blocked": "The provider has blocked the account, so the queue holds its jobs",
  "skip.missed": "No server was running, or the clock jumped",
  "skip.overlap": "The previous run had not ended",
  "skip.replaced": "A later date came before it could start",
  "skip.unread": "An earlier date was still waiting for its commits",
  "skip.backlog": "Too many dates were waiting for their run",
  "skip.no_commits": "There were no new commits",
  "skip.paused": "The schedule was paused",
  "skip.changed": "The schedule was changed",
  "alert.exhausted": "A job used up its {n} attempts",
  "alert.streak": "{n} jobs failed in a row",
  "alert.run_failed": "A scheduled run failed",
  "alert.job_failed": "A job failed",
  "alert.overrun": "Runs outlast the interval: {n} dates came before the previous run had ended",
  "alert.commits": "A run is waiting for its commits",
  "alert.unreadable": "The schedule has stopped, because this server cannot read it",
  "alert.repo": "The repository cannot be read",
  "project.refused": "An edit of the project files was refused, so the last good ones stay in force. “ecluse check” says why",
  "project.differs": "The file of {project} differs on {nodes}. All servers keep to the limits that were loaded last",
};

/**
 * Words a phrase, or gives the server's English when the code is new to this page.
 * The value "detail" is someone else's text, such as a provider's error.
 * @param {Api.Phrase | undefined} phrase
 * @param {string} [english]
 */
export function say(phrase, english = "") {
  if (!phrase || !Object.hasOwn(PHRASES, phrase.code)) return capitalised(english);
  const sentence = t(PHRASES[phrase.code], phrase.values);
  const detail = phrase.values?.detail;
  return detail ? t("{sentence}: {detail}", { sentence, detail: errorText(detail) }) : sentence;
}
