// Who is signed in.
import { ask, Problem, rejected, token } from "./api.js";
import { linkedToken } from "./router.js";
import { Signal } from "./signal.js";
import { vault } from "./storage.js";

/**
 * While the status is "unknown", a token is being checked. "problem" is why the last check failed.
 * @type {Signal<{status: "unknown" | "in" | "out", caller?: Api.Caller, problem?: Problem}>}
 */
export const session = new Signal({ status: "unknown" });

const otherTabs = new BroadcastChannel(`ecluse${location.pathname}`);

/** Whether the caller may start, stop and change things. */
export const mayOperate = () => ["operator", "admin"].includes(session.value.caller?.role ?? "");

/** @param {string} project */
export const maySee = (project) => project === (session.value.caller?.project ?? project);

/**
 * Checks a token and keeps it, or throws a Problem.
 * @param {string} secret
 */
export async function signIn(secret) {
  if (!/^[ -~]+$/.test(secret)) throw new Problem(401);
  token.set(secret);
  const caller = await ask("/whoami");
  await vault.write(secret);
  session.set({ status: "in", caller });
}

/** Forgets the token, in every tab. */
export async function signOut() {
  await forget();
  otherTabs.postMessage("out");
}

/** @param {Problem} [problem] */
async function forget(problem) {
  const secret = token.value;
  token.set("");
  if ((await vault.read()) === secret) await vault.clear();
  session.set({ status: "out", problem });
}

/**
 * Signs in, for as long as it takes the server to answer.
 * @param {string} secret
 */
async function persist(secret) {
  try {
    await signIn(secret);
  } catch (error) {
    const problem = Problem.of(error);
    if (problem.status === 401) return forget(problem);
    session.set({ status: "unknown", problem });
    setTimeout(() => token.value === secret && persist(secret), 1000);
  }
}

/** Signs in with the link that was opened, or else with the token of the last visit. */
export async function resumeSession() {
  linkedToken.listen(persist);
  rejected.listen(() => session.value.status === "in" && forget(new Problem(401)));
  otherTabs.onmessage = () => forget();
  const secret = linkedToken.value || (await vault.read());
  if (secret) await persist(secret);
  else session.set({ status: "out" });
}
