// Numbers, durations and dates, in the user's language.
import { locale } from "../core/preferences.js";

/** Making a formatter costs far more than using one. @type {Map<string, any>} */
const formatters = new Map();

/**
 * @template Options, Formatter
 * @param {new (locale: string, options: Options) => Formatter} Kind
 * @param {NoInfer<Options>} options
 * @returns {Formatter}
 */
function formatter(Kind, options) {
  const key = Kind.name + locale() + JSON.stringify(options);
  if (!formatters.has(key)) formatters.set(key, new Kind(locale(), options));
  return formatters.get(key);
}

/** @param {number} value @param {Intl.NumberFormatOptions} options */
const formatNumber = (value, options) => formatter(Intl.NumberFormat, options).format(value);

/** @param {number} value */
export const number = (value) => formatNumber(value, Math.abs(value) < 10 ? { maximumSignificantDigits: 2 } : { maximumFractionDigits: 0 });

/** "12K". @param {number} value */
export const compact = (value) => formatNumber(value, { notation: "compact", maximumSignificantDigits: 3 });

/** @param {string} sentence */
export const capitalised = (sentence) => sentence.charAt(0).toUpperCase() + sentence.slice(1);

/** @param {number} fraction */
export const percent = (fraction) => formatNumber(fraction, { style: "percent", maximumFractionDigits: fraction < 0.1 ? 1 : 0 });

/** @param {number} size */
export function bytes(size) {
  const power = Math.min(Math.floor(Math.log10(size || 1) / 3), 3);
  const unit = ["byte", "kilobyte", "megabyte", "gigabyte"][power];
  return formatNumber(size / 1000 ** power, { style: "unit", unit, unitDisplay: power ? "short" : "long", maximumFractionDigits: 1 });
}

/** @type {[Intl.RelativeTimeFormatUnit, number][]} */
const UNITS = [["day", 86400], ["hour", 3600], ["minute", 60], ["second", 1]];

/** "350ms", "4.2s", "3m 20s", "2d 4h". @param {number} seconds */
export function duration(seconds) {
  /** @type {(value: number, unit: string) => string} */
  const part = (value, unit) => formatNumber(value, { style: "unit", unit, unitDisplay: "narrow", maximumFractionDigits: 1 });
  if (seconds < 0.001) return `< ${part(1, "millisecond")}`;
  if (seconds < 1) return part(Math.round(seconds * 1000), "millisecond");
  if (seconds < 10) return part(seconds, "second");
  const whole = Math.round(seconds);
  const first = UNITS.findIndex(([, size]) => whole >= size);
  const [[unit, size], [nextUnit, nextSize] = UNITS[3]] = UNITS.slice(first);
  const rest = Math.floor((whole % size) / nextSize);
  return part(Math.floor(whole / size), unit) + (rest ? ` ${part(rest, nextUnit)}` : "");
}

/** @param {Api.Time} from @param {Api.Time | number} to */
export const secondsBetween = (from, to) => (new Date(to).getTime() - Date.parse(from)) / 1000;

/** "3 min ago", "in 2 days". @param {Api.Time} time */
export function relative(time) {
  const seconds = -secondsBetween(time, Date.now());
  const [unit, size] = UNITS.find(([, size]) => Math.abs(seconds) >= size) ?? UNITS[3];
  const options = /** @type {const} */ ({ style: "short", numeric: size === 1 ? "auto" : "always" });
  return formatter(Intl.RelativeTimeFormat, options).format(Math.round(seconds / size), unit);
}

/**
 * @param {Api.Time | number} time
 * @param {Intl.DateTimeFormatOptions} [options]
 */
export const date = (time, options = { dateStyle: "medium", timeStyle: "medium" }) =>
  formatter(Intl.DateTimeFormat, options).format(new Date(time));

/** A date to come, with its weekday and the browser's zone. @param {Api.Time} time */
export const appointment = (time) =>
  date(time, { weekday: "short", day: "numeric", month: "short", year: "numeric", hour: "numeric", minute: "2-digit", timeZoneName: "short" });

/**
 * Writes a time as the wall clock that it is given in shows it, whatever the browser's zone.
 * @param {Api.Time} time
 */
export const wallClock = (time) =>
  date(`${time.slice(0, 19)}Z`, { timeZone: "UTC", dateStyle: "full", timeStyle: time.slice(17, 19) === "00" ? "short" : "medium" });
