// A scatter plot of any two columns, in which the nearest visible row can be clicked.

import { setApart } from "./apart.js";
import { element, option, percent } from "./dom.js";
import { placeOf } from "./drag.js";
import { dots, leaders, marker } from "./marks.js";

const REACH = 14; // pixels, from a click to the dot that it means
const NO_AXIS = { name: "", hint: "", ticks: [] };

const axisName = ({ name, hint }) => [element("b", {}, name), " ", element("span", {}, hint)];

function tickAcross({ at, label, shift, rank }) {
  const text = element("span", { style: `transform:translateX(-${percent(shift)})` }, label);
  return element("span", { class: `tick rank-${rank}`, style: `left:${percent(at)}` }, text);
}

const tickUp = ({ at, label }) => element("span", { style: `top:${percent(1 - at)}` }, label);

export class Scatter {
  #clickable = [];
  #size;
  #redraw;

  /** `describe` gives the first lines of a row's tip, and `open` is told of a click on it. */
  constructor(figure, { describe, open }) {
    this.figure = figure;
    this.area = this.#part(".area");
    this.tip = element("div", { class: "tip", hidden: "" });
    this.area.append(this.tip);
    this.#size = [this.area.clientWidth, this.area.clientHeight];
    new ResizeObserver(() => {
      this.#size = [this.area.clientWidth, this.area.clientHeight];
      this.#redraw?.();
    }).observe(this.area);
    figure.addEventListener("click", (event) => {
      const row = this.#rowAt(event);
      if (row !== undefined) open(row);
    });
    figure.addEventListener("pointermove", (event) => {
      const isHovering = event.pointerType === "mouse" && !event.buttons;
      this.#showTip(isHovering ? this.#rowAt(event) : undefined, describe);
    });
    figure.addEventListener("pointerleave", () => this.#showTip());
  }

  /** Sets the columns across and up. Without the second, the plot is a line of dots. */
  setAxes(x, y) {
    Object.assign(this, { x, y, xs: x.places, ys: y?.places ?? x.places.map(() => 0.5) });
    const [across, up] = [x.scale, y?.scale ?? NO_AXIS];
    this.figure.classList.toggle("flat", !y);
    this.#part(".x-name").replaceChildren(...axisName(across));
    this.#part(".y-name").replaceChildren(...axisName(up));
    this.#part(".x-ticks").replaceChildren(...across.ticks.map(tickAcross));
    this.#part(".y-ticks").replaceChildren(...up.ticks.map(tickUp));
    const widest = Math.max(0, ...up.ticks.map(({ label }) => label.length));
    this.#part(".y-ticks").style.width = `${widest}ch`;
    const grid = [
      ...across.ticks.map(({ at }) => `M${1000 * at} 0v1000`),
      ...up.ticks.map(({ at }) => `M0 ${1000 - 1000 * at}h1000`),
    ];
    this.#part(".grid path").setAttribute("d", grid.join(""));
  }

  /** Draws rows that lie under all others, and cannot be clicked. */
  drawBack(rows, look) {
    this.#part(".back").replaceChildren(dots(rows, this.xs, this.ys, look));
  }

  /** A layer is `rows` with their look. A marker stands on its `at` row, unless it has `x`, `y`. */
  draw(layers, markers) {
    const paths = layers.map(({ rows, ...look }) => dots(rows, this.xs, this.ys, look));
    const placed = markers
      .map((own) => ({ x: this.xs[own.at], y: this.ys[own.at], ...own }))
      .filter(({ x, y }) => !Number.isNaN(x + y));
    const apart = setApart(placed, ...this.#size);
    this.#part(".marks").replaceChildren(...paths, ...leaders(apart.moves));
    this.#part(".markers").replaceChildren(...apart.markers.map(marker));
    this.#redraw = () => this.draw(layers, markers);
    this.#clickable = layers.filter(({ isFaded }) => !isFaded).map(({ rows }) => rows);
    this.#clickable.push(placed.map(({ row }) => row).filter((row) => row !== undefined));
  }

  #part(selector) {
    return this.figure.querySelector(selector);
  }

  #rowAt(event) {
    if (event.target.dataset.row) return Number(event.target.dataset.row);
    const { x, y } = placeOf(event, this.area);
    const [width, height] = this.#size;
    let [nearest, least] = [undefined, REACH];
    for (const row of this.#clickable.flat()) {
      const distance = Math.hypot((this.xs[row] - x) * width, (this.ys[row] - y) * height);
      if (distance <= least) [nearest, least] = [row, distance];
    }
    return nearest;
  }

  #showTip(row, describe) {
    this.tip.hidden = row === undefined;
    this.area.style.cursor = this.tip.hidden ? "" : "pointer";
    if (this.tip.hidden) return;
    const axes = [...new Set([this.x, this.y])].filter((column) => column?.shown);
    const values = axes.map((column) => `${column.label} = ${column.shown(row)}`);
    this.tip.textContent = [...describe(row), ...values].join("\n");
    const [x, y] = [this.xs[row], this.ys[row]];
    const aside = (isFar) => (isFar ? "calc(-100% - 12px)" : "12px");
    this.tip.style.cssText = `left:${percent(x)};top:${percent(1 - y)}`;
    this.tip.style.transform = `translate(${aside(x > 0.5)}, ${aside(y < 0.5)})`;
  }
}

/** Fills the two menus that choose the axes, and returns what gives the positions chosen. */
export function axisMenus(frame, labels, first, redraw) {
  const menus = [...frame.querySelectorAll("select")];
  menus.forEach((menu, side) => {
    menu.append(...labels.map((label, at) => option(at, label)));
    if (first[side] === undefined) menu.append(option(-1, "nothing"));
    menu.value = first[side] ?? -1;
    menu.addEventListener("change", redraw);
  });
  frame.hidden = labels.length <= first.length;
  return () => menus.map((menu) => Number(menu.value));
}
