// The language and the theme: the browser's, unless the user picks others.
import { Signal } from "./signal.js";
import { recall, remember } from "./storage.js";

/**
 * A choice that is stored only while it differs from the browser's.
 * @param {string} key
 * @param {string[]} choices
 * @param {() => string} natural
 * @param {(choice: string) => void} apply
 */
function preference(key, choices, natural, apply) {
  const stored = () => recall(key, /** @returns {value is string} */ (value) => choices.includes(value));
  const signal = new Signal(stored() ?? natural());
  apply(signal.value);
  signal.listen(apply);
  return Object.assign(signal, {
    toggle() {
      const other = choices[1 - choices.indexOf(signal.value)];
      remember(key, other === natural() ? undefined : other);
      signal.set(other);
    },
    refresh: () => signal.set(stored() ?? natural()),
  });
}

const root = document.documentElement;
const darkness = matchMedia("(prefers-color-scheme: dark)");
const spoken = ["en", "fr"];

export const theme = preference(
  "ecluse.theme",
  ["light", "dark"],
  () => (darkness.matches ? "dark" : "light"),
  (choice) => (root.style.colorScheme = choice),
);
darkness.addEventListener("change", theme.refresh);

export const language = preference(
  "ecluse.language",
  spoken,
  () => navigator.languages.map((tag) => tag.slice(0, 2)).find((code) => spoken.includes(code)) ?? "en",
  (choice) => (root.lang = choice),
);

/** The language with the user's region, so that en-GB keeps its dates. */
export const locale = () => navigator.languages.find((tag) => new RegExp(`^${language.value}-[A-Z]{2}$`).test(tag)) ?? language.value;
