import { useLayoutEffect, useState } from "./view.js";

/**
 * Tells its listeners of each event.
 * @template T
 */
export class Channel {
  /** @type {Set<(event: any) => void>} */
  #listeners = new Set();

  /** @param {T} event */
  emit(event) {
    for (const listener of [...this.#listeners]) listener(event);
  }

  /**
   * @param {(event: T) => void} listener
   * @returns {() => void} stops listening
   */
  listen(listener) {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }
}

/**
 * A channel that remembers its last value.
 * @template T
 * @extends {Channel<T>}
 */
export class Signal extends Channel {
  /** @param {T} value */
  constructor(value) {
    super();
    /** @type {T} */
    this.value = value;
  }

  /** @param {T} value */
  set(value) {
    this.value = value;
    this.emit(value);
  }
}

/**
 * Reads a signal, and draws the component again when it changes.
 * @template T
 * @param {Signal<T>} signal
 */
export function useSignal(signal) {
  const [, redraw] = useState(signal.value);
  useLayoutEffect(() => signal.listen(redraw), [signal]);
  return signal.value;
}

/** The time, to the second. */
export const clock = new Signal(Date.now());
setInterval(() => document.hidden || clock.set(Date.now()), 1000);
