// The front in all objectives at once: an axis for each, with its best value on the left.

import { byId, data } from "../shared/dom.js";
import { lines, marker } from "../shared/marks.js";
import { openPanel } from "../shared/panel.js";
import { allRows, isPick, objectives, paintOf, picks, state } from "./archive.js";
import { brush } from "./brush.js";
import { discs, isAside, placeOfSign, SCENE_PARTS, signs, visibleListed } from "./scene.js";

const MOST_THIN = 300; // lines of picks that are too many to number

const bestLeft = (column, place) => (column.scale.maximise ? 1 - place : place);
const heightOf = (stretch) => 1 - (stretch + 0.5) / objectives.length;

function drawLines(axes) {
  const rows = [];
  for (const row of state.within) {
    if (!isAside(row) && rows.push(row) === data.most.lines) break;
  }
  const isOwn = state.opened !== null && isPick(state.opened);
  const colour = isOwn ? paintOf(state.opened).colour : data.tones.archive;
  const opacity = Math.min(0.7, Math.max(0.16, 4 / Math.sqrt(rows.length)));
  const bold = (row, width, shade = 1) =>
    lines([row], axes, { colour: paintOf(row).colour, width, opacity: shade });
  const width = picks.areNumbered ? 2.5 : 1;
  const listed = visibleListed().slice(0, MOST_THIN);
  return [
    ...lines(rows, axes, { colour, width: 1, opacity }),
    ...listed.flatMap((row) => bold(row, width, state.opened === null ? 1 : 0.35)),
    ...(state.opened === null ? [] : bold(state.opened, 4.5)),
  ];
}

function drawMarkers(axes) {
  const onAxes = signs().flatMap((sign) =>
    objectives.map((column, at) => ({
      kind: sign.kind,
      x: bestLeft(column, placeOfSign(sign, column)),
      y: heightOf(at),
    })),
  );
  const onLines = discs().map((disc) => {
    const stretch = picks.stretches[disc.row] ?? (disc.row % (axes.length - 1)) + 0.62;
    const [from, to] = [0, 1].map((step) => axes[Math.floor(stretch) + step][disc.row]);
    return { ...disc, x: from + (to - from) * (stretch % 1), y: heightOf(stretch) };
  });
  return [...onAxes, ...onLines].map(marker);
}

export function connectParallel() {
  const figure = byId("parallel");
  if (!figure) return;
  const axes = objectives.map((column) => column.places.map((place) => bestLeft(column, place)));
  figure.querySelectorAll(".track").forEach((track, at) => {
    brush(track, objectives[at], { isFlipped: objectives[at].scale.maximise });
  });
  figure.addEventListener("click", ({ target }) => {
    if (target.dataset.row) openPanel(state, Number(target.dataset.row));
  });
  const behind = lines(allRows.slice(0, data.most.lines), axes, {
    colour: data.tones.outside,
    width: 1,
  });
  figure.querySelector(".back").replaceChildren(...behind);
  state.watch(SCENE_PARTS, () => {
    figure.classList.toggle("bounded", state.bounds.size > 0 || state.opened !== null);
    figure.querySelector(".marks").replaceChildren(...drawLines(axes));
    figure.querySelector(".markers").replaceChildren(...drawMarkers(axes));
  });
}
