// The front in two columns at a time. Dragging a box bounds both.

import { byId, data, element, percent } from "../shared/dom.js";
import { onDrag } from "../shared/drag.js";
import { dotSize, groupRows } from "../shared/marks.js";
import { openPanel } from "../shared/panel.js";
import { axisMenus, Scatter } from "../shared/scatter.js";
import { nameOf } from "../shared/sheet.js";
import { allRows, objectives, picks, state, titleOf, wholeColumns } from "./archive.js";
import { boundPlaces, rangeBetween, setBounds } from "./bounds.js";
import { discs, isAside, placeOfSign, SCENE_PARTS, signs, toneOf, visibleListed } from "./scene.js";

const planeColumns = [
  ...objectives,
  ...wholeColumns.filter((column) => column.kind === "number" && column.objective === null),
];
const dotWidth = dotSize(Math.min(allRows.length, data.most.dots));

function drawPlane(plot) {
  const drawn = state.within.slice(0, data.most.dots);
  const groups = groupRows(drawn, (row) => (isAside(row) ? data.tones.archive : toneOf(row)));
  const layers = [...groups].map(([colour, rows]) => ({
    rows,
    colour,
    width: dotWidth,
    opacity: 0.4,
  }));
  if (!picks.areNumbered) layers.push({ rows: visibleListed(), colour: data.tones.ink, width: 6 });
  const placed = signs().map((sign) => ({
    ...sign,
    x: placeOfSign(sign, plot.x),
    y: plot.y ? placeOfSign(sign, plot.y) : 0.5,
  }));
  const ring = state.opened === null ? [] : [{ kind: "ring", at: state.opened }];
  plot.draw(layers, [...placed, ...discs(), ...ring]);
}

function drawBox(plot, box) {
  box.hidden = !state.bounds.has(plot.x) && !state.bounds.has(plot.y);
  const [[left, right], [low, high]] = [boundPlaces(plot.x), plot.y ? boundPlaces(plot.y) : [0, 1]];
  box.style.inset = [1 - high, 1 - right, low, left].map(percent).join(" ");
}

export function connectPlane() {
  const plot = new Scatter(byId("scatter"), {
    describe: (row) => [`${titleOf(row)}: ${nameOf(row)}`],
    open: (row) => openPanel(state, row),
  });
  const box = element("div", { class: "box" });
  plot.area.prepend(box);
  const draw = () => {
    drawPlane(plot);
    drawBox(plot, box);
    plot.figure.classList.toggle("bounded", state.bounds.size > 0);
  };
  const setAxes = () => {
    plot.setAxes(...chosen().map((at) => planeColumns[at]));
    plot.drawBack(allRows.slice(0, data.most.dots), {
      colour: data.tones.outside,
      width: dotWidth,
    });
  };
  const names = planeColumns.map(({ label }) => label);
  const chosen = axisMenus(byId("menus"), names, [0, 1].slice(0, objectives.length), () => {
    setAxes();
    draw();
  });
  setAxes();
  state.watch(SCENE_PARTS, draw);
  onDrag(plot.area, (from) => (to) => {
    const ranges = [[plot.x, rangeBetween(plot.x, from.x, to.x)]];
    if (plot.y) ranges.unshift([plot.y, rangeBetween(plot.y, from.y, to.y)]);
    setBounds(...ranges);
  });
}
