import { language } from "../core/preferences.js";
import { number } from "./format.js";
import { french } from "./french.js";

/**
 * A text in English. The type check fails for one that has no French.
 * @typedef {keyof typeof french} Message
 */

const plurals = { en: new Intl.PluralRules("en"), fr: new Intl.PluralRules("fr") };

/**
 * Gives a text in the user's language. "{name}" takes a value, and in "one|many" the value n chooses.
 * @param {Message} message
 * @param {Record<string, string | number>} [values]
 */
export function t(message, values = {}) {
  const inFrench = language.value === "fr";
  // French keeps its double punctuation on the line of the word before.
  const text = inFrench ? french[message].replace(/ (?=[:;?!%»])|(?<=«) /g, "\u00a0") : message;
  const [one, many = one] = text.split("|");
  const form = plurals[inFrench ? "fr" : "en"].select(Number(values.n)) === "one" ? one : many;
  return form.replace(/\{(\w+)\}/g, (_, name) => {
    const value = values[name] ?? "";
    return typeof value === "number" ? number(value) : value;
  });
}

/**
 * Makes a function that names the API's codes. One that the table lacks is shown as it is.
 * @param {Record<string, Message>} table
 */
export function vocabulary(table) {
  /** @param {string} code */
  const name = (code) => (Object.hasOwn(table, code) ? t(table[code]) : code);
  return Object.assign(name, {
    /** Every code with its name. @returns {[string, string][]} */
    choices: () => Object.keys(table).map((code) => [code, name(code)]),
  });
}
