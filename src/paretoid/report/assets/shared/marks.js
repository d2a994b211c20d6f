// Dots, lines and markers, in the frames that `figures.py` first filled. Places run from 0 to 1.

import { discStyle, element, percent } from "./dom.js";

const SIDE = 1000;
const LINES_IN_A_PATH = 20; // the lines of one path do not darken each other

export function svgElement(tag, attributes) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return made;
}

const stroke = (d, { colour, width, opacity = 1 }) =>
  svgElement("path", { d, stroke: colour, "stroke-width": width, "stroke-opacity": opacity });

export const dotSize = (count) => Math.min(9, Math.max(3.5, 220 / Math.sqrt(count)));

/** Returns a round dot for each row, at its place in `xs` and `ys`. */
export function dots(rows, xs, ys, look) {
  const spots = new Set();
  for (const row of rows) {
    const [x, y] = [Math.round(SIDE * xs[row]), Math.round(SIDE * (1 - ys[row]))];
    if (!Number.isNaN(x + y)) spots.add(`M${x} ${y}h.01`);
  }
  return stroke([...spots].join(""), look);
}

/** Returns a line for each row, down through its place on each of the `axes`. */
export function lines(rows, axes, look) {
  const downs = axes.map((_, at) => ((SIDE * (at + 0.5)) / axes.length).toFixed(1));
  const line = (row) => axes.map((own, at) => `${Math.round(SIDE * own[row])} ${downs[at]}`);
  const paths = [];
  for (let start = 0; start < rows.length; start += LINES_IN_A_PATH) {
    const some = rows.slice(start, start + LINES_IN_A_PATH);
    paths.push(stroke(some.map((row) => `M${line(row).join(" ")}`).join(""), look));
  }
  return paths;
}

/** Returns thin lines from places, each with a dot, to the markers that were moved off them. */
export function leaders(moves) {
  const spot = ({ x, y }) => `${(SIDE * x).toFixed(1)} ${(SIDE * (1 - y)).toFixed(1)}`;
  const path = (width, part) => stroke(moves.map(part).join(""), { colour: "currentColor", width });
  return [
    path(1, ([from, to]) => `M${spot(from)}L${spot(to)}`),
    path(5, ([from]) => `M${spot(from)}h.01`),
  ];
}

/** Returns a disc or a tag with a number, a sign, or a ring. One with a `row` can be clicked. */
export function marker({ kind, x, y, text = "", colour, ink, row }) {
  const paint = colour ? `;${discStyle(colour, ink)}` : "";
  const style = `left:${percent(x)};top:${percent(1 - y)}${paint}`;
  return element("span", { class: kind, style, "data-row": row }, text);
}

/** Sorts rows into lists by a key, in one pass. */
export function groupRows(rows, keyOf) {
  const groups = new Map();
  for (const row of rows) {
    const key = keyOf(row);
    if (groups.has(key)) groups.get(key).push(row);
    else groups.set(key, [row]);
  }
  return groups;
}
