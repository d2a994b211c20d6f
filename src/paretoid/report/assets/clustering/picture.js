// The rows in the colours of the answer that is shown, and the key that highlights a cluster.

import { Column } from "../shared/column.js";
import {
  button,
  byId,
  counted,
  data,
  discStyle,
  element,
  say,
  upTo,
  whole,
} from "../shared/dom.js";
import { dotSize, groupRows } from "../shared/marks.js";
import { openPanel } from "../shared/panel.js";
import { axisMenus, Scatter } from "../shared/scatter.js";
import { columns, nameOf } from "../shared/sheet.js";
import { answers, clusterName, shownAnswer, state } from "./answers.js";

const MOST_DISCS = 30; // clusters; more would hide behind them, and get small tags
const MOST_TICKS = 20;
const NOISE = -1;

const drawnRows = upTo(answers[0].labels.length);
const allColumns = [...columns, ...data.derived.map((spec) => new Column(spec))];
const axisColumns = allColumns.filter(({ kind }) => kind === "number");

/** Returns an axis of the shown answer's own cluster numbers. */
function clusterAxis() {
  const { labels, sizes } = shownAnswer();
  const place = (label) => (label + 1.5) / (sizes.length + 1);
  const step = Math.ceil(sizes.length / MOST_TICKS);
  const ticks = upTo(sizes.length)
    .filter((label) => label % step === 0)
    .map((label, at) => ({
      at: place(label),
      label: String(label),
      shift: 0.5,
      rank: at % 3 ? 1 : 0,
    }));
  return { places: Float32Array.from(labels, place), scale: { name: "cluster", hint: "", ticks } };
}

function clusterLayers() {
  const { labels, certainty, colours, limit } = shownAnswer();
  const width = dotSize(drawnRows.length);
  const { highlighted } = state;
  const layers = [];
  for (const [label, rows] of groupRows(drawnRows, (row) => labels[row])) {
    if (highlighted !== null && label !== highlighted) {
      layers.unshift({ rows, colour: data.tones.outside, width, isFaded: true });
    } else if (label === NOISE) {
      const look =
        highlighted === NOISE ? { colour: data.tones.ink } : { colour: data.tones.archive };
      layers[highlighted === NOISE ? "push" : "unshift"]({ rows, width, opacity: 0.6, ...look });
    } else {
      const shade = (row) => (certainty[row] >= limit) + (certainty[row] >= 50);
      for (const [at, own] of groupRows(rows, shade)) {
        const opacity = data.opacities[at] + (highlighted === null ? 0 : 0.2);
        layers.push({ rows: own, colour: colours[label], width, opacity });
      }
    }
  }
  return layers;
}

function clusterNumbers() {
  const { sizes, typical, colours, inks } = shownAnswer();
  const largest = upTo(sizes.length).sort((a, b) => sizes[b] - sizes[a]);
  const labels =
    state.highlighted === null ? largest.slice(0, data.mostNumbered) : [state.highlighted];
  return labels
    .filter((label) => typical[label] >= 0)
    .map((label) => ({
      at: typical[label],
      row: typical[label],
      text: String(label),
      ...(labels.length > MOST_DISCS
        ? { kind: "tag" }
        : { kind: "disc", colour: colours[label], ink: inks[label] }),
    }));
}

function undrawnNote({ xs, ys }) {
  const gaps = drawnRows.filter((row) => Number.isNaN(xs[row] + ys[row])).length;
  const notes = gaps ? [`Not drawn, for an empty cell: ${counted(gaps, "row")}.`] : [];
  if (shownAnswer().sizes.length > data.mostNumbered) {
    notes.push(
      `The ${whole(data.mostNumbered)} largest clusters are numbered, and any that is highlighted.`,
    );
  }
  return notes.join(" ");
}

function keyEntry(label) {
  const { sizes, noise, colours, inks } = shownAnswer();
  const size = counted(sizes[label] ?? noise, "row");
  const toggle = () => state.change({ highlighted: state.highlighted === label ? null : label });
  const entry = button("", toggle, {
    "aria-label": `${clusterName(label)}, ${size}`,
    "data-label": label,
  });
  if (label === NOISE) {
    entry.append(element("i", { style: `background:${data.tones.archive}` }), `noise, ${size}`);
  } else {
    const style = discStyle(colours[label], inks[label]);
    entry.append(element("span", { class: "disc", style }, String(label)), " ", size);
  }
  return element("li", {}, entry);
}

export function connectPicture() {
  const plot = new Scatter(byId("rows"), {
    describe: (row) => {
      const { labels, certainty } = shownAnswer();
      const sure = labels[row] === NOISE ? "" : `, certainty ${certainty[row]}%`;
      return [nameOf(row), `${clusterName(labels[row])}${sure}`];
    },
    open: (row) => openPanel(state, row),
  });
  const draw = () => {
    plot.setAxes(...chosen().map((at) => axisColumns[at] ?? clusterAxis()));
    const ring = state.opened === null ? [] : [{ kind: "ring", at: state.opened }];
    plot.draw(clusterLayers(), [...clusterNumbers(), ...ring]);
    say(byId("undrawn"), undrawnNote(plot));
    for (const entry of byId("key").querySelectorAll("button")) {
      entry.ariaPressed = Number(entry.dataset.label) === state.highlighted;
    }
  };
  const names = [...axisColumns.map(({ label }) => label), "cluster"];
  const first = data.plane.map((at) =>
    at === null ? axisColumns.length : axisColumns.indexOf(allColumns[at]),
  );
  const chosen = axisMenus(byId("menus"), names, first, draw);
  state.watch(["shown"], () => {
    const { sizes, noise } = shownAnswer();
    byId("key").replaceChildren(
      ...[...upTo(sizes.length), ...(noise ? [NOISE] : [])].map(keyEntry),
    );
  });
  state.watch(["shown", "highlighted", "opened"], draw);
}
