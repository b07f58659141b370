// How long work has left, at the pace that this page has seen it keep.
import { fractionOf, hasEnded } from "./work.js";

/** The pace is taken over about the longest span, in milliseconds, and not before the shortest. */
const SPAN = { shortest: 3000, longest: 60_000 };
const MAX_TRACKED = 200;
/** The reasons to wait whose end nobody can tell. */
const STOPPED = /^(hold\.|wait\.(paused|unattended|queue_gone|hook_gone))/;

/**
 * By id, so that two bars of the same work agree.
 * @type {Map<string, {at: number, fraction: number}[]>}
 */
const tracks = new Map();

/**
 * Notes how far the work has come, and returns the seconds left once it has a pace.
 * @param {Api.Work} work
 */
export function secondsLeft(work) {
  const [now, fraction] = [Date.now(), fractionOf(work)];
  const samples = tracks.get(work.id) ?? [];
  tracks.delete(work.id);
  if (hasEnded(work) || !fraction || STOPPED.test(work.waiting_phrase?.code ?? "")) return undefined;
  // Setting it again makes it the newest, so the one dropped is that not drawn for longest.
  tracks.set(work.id, samples);
  if (tracks.size > MAX_TRACKED) tracks.delete([...tracks.keys()][0]);

  if (fraction < samples[0]?.fraction) samples.length = 0;
  if (fraction > (samples.at(-1)?.fraction ?? 0)) samples.push({ at: now, fraction });
  while (samples.length > 3 && samples[1].at < now - SPAN.longest) samples.shift();
  const [span, gain] = [now - samples[0].at, fraction - samples[0].fraction];
  return span >= SPAN.shortest && samples.length > 2 && gain > 0 && fraction < 1 ? ((1 - fraction) * span) / gain / 1000 : undefined;
}
