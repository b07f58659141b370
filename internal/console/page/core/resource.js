// Hooks that keep a component's data up to date.
import { ask, changed, Problem } from "./api.js";
import { pin, updates } from "./socket.js";
import { useEffect, useLayoutEffect, useRef, useState } from "./view.js";

/**
 * "askedAt" is when the request for "data" left. After a failure, the last data stays.
 * @template T
 * @typedef {{data?: T, problem?: Problem, askedAt?: number}} Resource
 */

const BUSY_PACE = 1000;
const IDLE_PACE = 5000;

/**
 * Reads a route, and again when work moves, when this page changes something, and now and
 * then. A slow route is read less often, and a hidden tab reads nothing.
 * @param {string} route
 * @param {{pace?: number, frozen?: boolean}} [options] the least time between two reads; whether to stop reading
 * @returns {Resource<any>}
 */
export function useResource(route, { pace = BUSY_PACE, frozen = false } = {}) {
  const [state, setState] = useState(/** @type {Resource<any> & {route?: string}} */ ({}));
  useLayoutEffect(() => {
    if (frozen && state.route === route) return;
    let reading = new AbortController();
    let [earliest, latest, moved] = [0, 0, false];

    async function read() {
      reading.abort();
      const { signal } = (reading = new AbortController());
      const askedAt = performance.now();
      [earliest, latest, moved] = [Infinity, Infinity, false];
      const outcome = await ask(route, undefined, signal).then(
        (data) => ({ data, askedAt, problem: undefined }),
        (error) => ({ problem: Problem.of(error) }),
      );
      if (signal.aborted) return;
      setState((last) => ({ ...(last.route === route && last), ...outcome, route }));
      const now = performance.now();
      earliest = now + Math.max(outcome.problem ? BUSY_PACE : pace, 4 * (now - askedAt));
      latest = Math.max(earliest, now + IDLE_PACE);
    }

    read();
    const timer = setInterval(() => !document.hidden && performance.now() >= (moved ? earliest : latest) && read(), 200);
    const stops = [changed.listen(read), updates.listen(() => (moved = true))];
    return () => {
      reading.abort();
      clearInterval(timer);
      stops.forEach((stop) => stop());
    };
  }, [route, frozen]);
  return state.route === route ? state : {};
}

/**
 * Lays the socket's news over jobs or batches that were read at some time.
 * @template {Api.Work} T
 * @param {T[]} items
 * @param {number} [askedAt]
 * @returns {T[]}
 */
export function useLive(items, askedAt = 0) {
  const [news, setNews] = useState(/** @type {Map<string, {work: Api.Work, at: number}>} */ (new Map()));
  const shown = useRef(new Set());
  shown.current = new Set(items.map((item) => item.id));
  useLayoutEffect(() => updates.listen(({ jobs, batches }) => {
    const at = performance.now();
    const heard = [...jobs, ...batches].filter((work) => shown.current.has(work.id));
    if (!heard.length) return;
    setNews((last) => {
      const next = new Map([...last].filter(([id]) => shown.current.has(id)));
      for (const work of heard) next.set(work.id, { work, at });
      return next;
    });
  }), []);
  return items.map((item) => {
    const heard = news.get(item.id);
    if (!heard || heard.at <= askedAt) return item;
    // The socket leaves these out.
    const { input, result } = /** @type {Partial<Api.Job>} */ (item);
    return Object.assign({}, /** @type {T} */ (heard.work), { input, result });
  });
}

/**
 * One job or batch, with every change to it.
 * @template {Api.Work} T
 * @param {Resource<T>} resource
 * @returns {T | undefined}
 */
export function useLiveWork({ data, askedAt }) {
  useEffect(() => data && pin([data.id]), [data?.id]);
  return useLive(data ? [data] : [], askedAt)[0];
}

/**
 * Asks what a request would do, shortly after the user stops changing it.
 * The last answer stays while the next is "pending".
 * @param {string} route
 * @param {object} body
 * @returns {Resource<any> & {pending: boolean}}
 */
export function usePreview(route, body) {
  const key = route + JSON.stringify(body);
  const [state, setState] = useState(/** @type {Resource<any> & {key?: string}} */ ({}));
  useEffect(() => {
    const asking = new AbortController();
    const timer = setTimeout(async () => {
      const outcome = await ask(route, body, asking.signal).then((data) => ({ data }), (error) => ({ problem: Problem.of(error) }));
      if (!asking.signal.aborted) setState({ ...outcome, key });
    }, state.key ? 250 : 0);
    return () => {
      clearTimeout(timer);
      asking.abort();
    };
  }, [key]);
  return { ...state, pending: state.key !== key };
}
