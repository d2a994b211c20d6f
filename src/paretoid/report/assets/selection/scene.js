// What both plots of the front show: which rows, in which colours, under which markers.

import { data } from "../shared/dom.js";
import {
  isListed,
  isPick,
  labels,
  numberOf,
  objectives,
  paintOf,
  picks,
  state,
} from "./archive.js";

export const SCENE_PARTS = ["bounds", "listed", "opened"];

export const toneOf = (row) => picks.colours[labels[row]] ?? data.tones.archive;

/** Tells whether a row is outside what the open pick stands for. */
export const isAside = (row) =>
  state.opened !== null && isPick(state.opened) && labels[row] !== state.opened;

export const visibleListed = () => state.listed.filter((row) => state.isWithin[row]);

const isNumbered = (row) => picks.areNumbered || !isPick(row) || row === state.opened;

/** Returns a numbered disc for each row on the short list. */
export function discs() {
  const rows = visibleListed().filter(isNumbered);
  return rows.map((row) => ({
    kind: isPick(row) ? "disc" : "disc added",
    at: row,
    row,
    text: String(numberOf(row)),
    ...paintOf(row),
  }));
}

/** Returns the signs of marked rows, and of earlier picks that lie within the axes. */
export function signs() {
  const isOnAxes = ({ values }) =>
    objectives.every(({ scale }, at) => values[at] >= scale.low && values[at] <= scale.high);
  return data.marks
    .filter((mark) => (mark.row === null ? isOnAxes(mark) : state.isWithin[mark.row]))
    .map(({ kind, row, values }) => {
      const isUnderDisc = row !== null && isListed(row) && isNumbered(row);
      return {
        kind: `sign ${kind}${isUnderDisc ? "" : " small"}`,
        at: row,
        row: row ?? undefined,
        values,
      };
    })
    .reverse();
}

/** Returns a sign's place on a column's axis. Of a row that is gone, only objectives are known. */
export function placeOfSign({ at, values }, column) {
  return at === null ? column.scale.place(values[column.objective]) : column.places[at];
}
