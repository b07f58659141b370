// The events socket, which reconnects and catches up by itself.
import { address, ask, rejected, token } from "./api.js";
import { Channel, Signal } from "./signal.js";

const SILENCE = 45_000;
const LONGEST_PAUSE = 5000;

/** @type {Signal<"connecting" | "live" | "lost">} */
export const connection = new Signal("connecting");
/** Every snapshot and change. @type {Channel<Api.Update>} */
export const updates = new Channel();

/** @type {WebSocket | undefined} */
let socket;
let timer = 0;
let failures = 0;
/** The ids that each part of the page must miss nothing of. @type {Set<string[]>} */
const pins = new Set();

export function connect() {
  disconnect();
  const url = address("/events?idle=true").href.replace(/^http/, "ws");
  // A subprotocol may not hold brackets, which encodeURIComponent leaves alone.
  const secret = encodeURIComponent(token.value).replaceAll("(", "%28").replaceAll(")", "%29");
  socket = new WebSocket(url, ["ecluse.v1", `bearer.${secret}`]);
  socket.onopen = subscribe;
  socket.onmessage = (event) => receive(JSON.parse(event.data));
  socket.onclose = (event) => (event.code === 4401 ? rejected.emit() : recover());
  timer = setTimeout(recover, SILENCE);
}

export function disconnect() {
  clearTimeout(timer);
  if (!socket) return;
  socket.onopen = socket.onmessage = socket.onclose = null;
  socket.close();
  socket = undefined;
}

/** Asks for a fresh snapshot, connecting first if need be. */
export function checkStatus() {
  if (socket?.readyState !== WebSocket.OPEN) return connect();
  socket.send(JSON.stringify({ type: "status" }));
  // A socket can look open long after its server has gone.
  clearTimeout(timer);
  timer = setTimeout(recover, LONGEST_PAUSE);
}

/**
 * Has the server report on these jobs and batches whatever their state.
 * @param {string[]} ids
 * @returns {() => void} drops the subscription
 */
export function pin(ids) {
  pins.add(ids);
  subscribe();
  return () => {
    pins.delete(ids);
    subscribe();
  };
}

// No cursor is needed: pinned work is in every snapshot, and lists are read again after one.
function subscribe() {
  if (socket?.readyState !== WebSocket.OPEN) return;
  const { j: jobs, b: batches } = Object.groupBy(new Set([...pins].flat()), (id) => id[0]);
  socket.send(JSON.stringify({ type: "follow", jobs, batches }));
}

/** @param {Api.Update | {type: "heartbeat" | "error"}} message */
function receive(message) {
  clearTimeout(timer);
  timer = setTimeout(recover, SILENCE);
  if (message.type !== "snapshot" && message.type !== "change") return;
  failures = 0;
  if (connection.value !== "live") connection.set("live");
  updates.emit(message);
}

function recover() {
  disconnect();
  connection.set("lost");
  // A refused handshake hides its status, so a call finds out whether the token still holds.
  if (failures > 0) ask("/whoami").catch(() => {});
  timer = setTimeout(connect, Math.min(250 * 2 ** failures++, LONGEST_PAUSE) * (1 - Math.random() / 4));
}

addEventListener("online", () => token.value && checkStatus());
