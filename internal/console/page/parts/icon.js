import { html } from "../core/view.js";

const RING = "M3 12a9 9 0 1 0 18 0a9 9 0 1 0-18 0";

/** Strokes on a 24 × 24 grid. */
const PATHS = {
  activity: "M3 12h4l2.5-7 5 14 2.5-7h4",
  hooks: "M13 3 5 13.5h6L10.5 21 19 10.5h-6z",
  queues: "M4 6h16M4 12h11M4 18h6",
  sheet: "M6 3h8l5 5v13H6zM14 3v5h5M9.5 13h6M9.5 17h6",
  alerts: "M4 17h16l-2-3v-4a6 6 0 0 0-12 0v4zM10 21h4",
  succeeded: `${RING}M8.5 12.5l2.5 2.5 4.5-5.5`,
  failed: `${RING}M9.2 9.2l5.6 5.6M14.8 9.2l-5.6 5.6`,
  cancelled: `${RING}M6 18 18 6`,
  clock: `${RING}M12 7.5V12l3 2`,
  running: "M12 3a9 9 0 1 1-9 9",
  info: `${RING}M12 11v5M12 8v.01`,
  warning: "M12 4 2.5 20h19zM12 10v4M12 17v.01",
  pause: "M9 6v12M15 6v12",
  play: "M7 5v14l12-7z",
  again: "M4 12a8 8 0 1 0 2.5-5.8L4 8.5M4 4v4.5h4.5",
  close: "M6 6l12 12M18 6 6 18",
  calendar: "M4 6h16v14H4zM4 10.5h16M8 3.5v4M16 3.5v4",
  branch: "M7 8v13M4.5 5.5a2.5 2.5 0 1 0 5 0a2.5 2.5 0 1 0-5 0M15 7.5a2.5 2.5 0 1 0 5 0a2.5 2.5 0 1 0-5 0M17.5 10c0 5-10.5 2-10.5 8",
  sliders: "M4 8h16M4 16h16M9 5v6M15 13v6",
  download: "M12 4v11M7.5 11l4.5 4.5 4.5-4.5M5 20h14",
  eye: "M2.5 12c5-9 14-9 19 0c-5 9-14 9-19 0M9.5 12a2.5 2.5 0 1 0 5 0a2.5 2.5 0 1 0-5 0",
  theme: `${RING}M12 3v18M12 8l5-3M12 13l8-5M12 18l9-5.5`,
  exit: "M10 4H5v16h5M10 12h11M17 8l4 4-4 4",
  back: "M14 6l-6 6 6 6",
};

/** @typedef {keyof typeof PATHS} IconName */

/** @param {{name: IconName}} props */
export const Icon = ({ name }) => html`<svg class="icon icon-${name}" viewBox="0 0 24 24" aria-hidden="true"><path d=${PATHS[name]} /></svg>`;

export const Logo = () => html`<span class="logo"><img src=${new URL("../icon.svg", import.meta.url).href} alt="" />Écluse</span>`;
