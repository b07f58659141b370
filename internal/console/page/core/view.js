// The one door to Preact and htm.
import htm from "../third_party/htm.js";
import { h } from "../third_party/preact.js";

export { createContext, render } from "../third_party/preact.js";
export * from "../third_party/preact-hooks.js";

/** Builds elements from a template. Values are always set as text or attributes, never parsed. */
export const html = htm.bind(h);

/** @typedef {import("../third_party/preact.js").ComponentChildren} Children */
