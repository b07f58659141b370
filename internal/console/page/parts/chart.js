// Lines over time, drawn by uPlot. The legend is ours, and gives the lines their colours.
import { theme } from "../core/preferences.js";
import { useSignal } from "../core/signal.js";
import { html, useLayoutEffect, useRef, useState } from "../core/view.js";
import { compact, date, number } from "../text/format.js";
import uPlot from "../third_party/uplot.js";

/** @typedef {{name: string, tone: string, values: (number | null)[], limit?: boolean}} Line */

const HEIGHT = 170;
const DAY = 86400;

/**
 * Times are in seconds. Marks are numbered from 1.
 * @param {{title: string, times: number[], lines: Line[], marks: number[]}} props
 */
export function Chart({ title, times, lines: offered, marks }) {
  const lines = offered.filter(({ values }) => values.some((value) => value !== null));
  const data = /** @type {uPlot.AlignedData} */ ([times, ...lines.map(({ values }) => values)]);
  const figure = useRef(/** @type {HTMLElement | null} */ (null));
  const plot = useRef(/** @type {uPlot | undefined} */ (undefined));
  const latestMarks = useRef(marks);
  const [pointed, setPointed] = useState(/** @type {number | null | undefined} */ (null));
  latestMarks.current = marks;

  useLayoutEffect(() => {
    const root = /** @type {HTMLElement} */ (figure.current);
    const box = /** @type {HTMLElement} */ (root.querySelector(".plot"));
    const drawn = (plot.current = new uPlot(options(root, lines, () => latestMarks.current, setPointed), data, box));
    const sizes = new ResizeObserver(() => drawn.setSize({ width: box.clientWidth, height: HEIGHT }));
    sizes.observe(box);
    return () => {
      sizes.disconnect();
      drawn.destroy();
    };
  }, [useSignal(theme), lines.map(({ name }) => name).join()]);
  useLayoutEffect(() => plot.current?.setData(data), [offered]);

  return html`
    <figure class="chart" ref=${figure}>
      <figcaption>
        <b>${pointed == null ? title : date(times[pointed] * 1000)}</b>
        ${lines.map(({ name, tone, limit, values }) => html`
          <span><i class="swatch ${tone} ${limit ? "dashed" : ""}" />${name} ${pointed != null && html`<b>${reading(values[pointed])}</b>`}</span>`)}
      </figcaption>
      <div class="plot" role="img" aria-label=${title} />
    </figure>`;
}

/**
 * @param {HTMLElement} figure
 * @param {Line[]} lines
 * @param {() => number[]} marks
 * @param {(index: number | null | undefined) => void} point
 * @returns {uPlot.Options}
 */
function options(figure, lines, marks, point) {
  const { color: ink, borderTopColor: rule, fontFamily } = getComputedStyle(figure);
  const colours = [...figure.querySelectorAll(".swatch")].map((swatch) => getComputedStyle(swatch).color);
  const axis = { stroke: ink, font: `11px ${fontFamily}`, ticks: { show: false } };
  return {
    width: figure.clientWidth, height: HEIGHT, padding: [18, 12, 0, 0], legend: { show: false },
    cursor: { y: false, drag: { x: false, y: false }, points: { show: false } },
    scales: { y: { range: (_, __, max) => [0, Math.max(max, 2) * 1.1] } },
    axes: [
      { ...axis, size: 26, space: 84, grid: { show: false }, values: (_, times, __, ___, step) => times.map((time) => tick(time, step)) },
      { ...axis, size: 44, space: 32, grid: { stroke: rule, width: 1 }, values: (_, values) => values.map((value) => (Number.isInteger(value) ? compact(value) : "")) },
    ],
    series: [{}, ...lines.map(({ limit }, index) => ({
      stroke: colours[index], width: 1.5, points: { show: false },
      ...(limit ? { dash: [5, 4], paths: uPlot.paths.stepped?.({ align: 1 }) } : { fill: colours[index].replace(")", ", 0.12)") }),
    }))],
    hooks: { setCursor: [(plot) => point(plot.cursor.idx)], draw: [(plot) => drawMarks(plot, marks(), ink, fontFamily)] },
  };
}

/** @param {number | null} value */
const reading = (value) => (value === null ? "–" : number(value));

/** @param {number} time @param {number} step */
const tick = (time, step) => date(time * 1000, step >= DAY ? { month: "short", day: "numeric" } : { timeStyle: step < 60 ? "medium" : "short" });

/**
 * @param {uPlot} plot
 * @param {number[]} marks
 * @param {string} ink
 * @param {string} fontFamily
 */
function drawMarks(plot, marks, ink, fontFamily) {
  const { ctx: pen, bbox: { left, top, width, height } } = plot;
  const scale = uPlot.pxRatio;
  let free = Infinity;
  pen.save();
  Object.assign(pen, { fillStyle: ink, font: `600 ${10 * scale}px ${fontFamily}`, textAlign: "center", textBaseline: "bottom" });
  // From the latest, which keeps its number when two are too close for both.
  for (const [index, time] of [...marks.entries()].reverse()) {
    const x = Math.round(Math.max(left, Math.min(plot.valToPos(time, "x", true), left + width)));
    pen.fillRect(x, top, scale, height);
    if (x > free) continue;
    pen.fillText(String(index + 1), x, top - 3 * scale);
    free = x - 12 * scale;
  }
  pen.restore();
}
