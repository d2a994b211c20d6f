// Bounds are the comparisons that `where` takes, so the page and the command mean the same.

import { clamp } from "../shared/dom.js";
import { allRows, state } from "./archive.js";

const RELATIONS = {
  ">=": (cell, limit) => cell >= limit,
  "<=": (cell, limit) => cell <= limit,
  "<": (cell, limit) => cell < limit,
  "==": (cell, limit) => cell === limit,
  "!=": (cell, limit) => cell !== limit,
};
const SIGNS = { ">=": "≥", "<=": "≤", "<": "before", "==": "is", "!=": "is not" };

export const comparisonsOf = (column) => state.bounds.get(column) ?? [];

export const limitOf = (column, relation) =>
  comparisonsOf(column).find((own) => own.relation === relation)?.limit;

/** Returns the comparisons of a range. An end that is undefined is open. */
export const rangeOf = (low, high, upper = "<=") =>
  [
    { relation: ">=", limit: low },
    { relation: upper, limit: high },
  ].filter(({ limit }) => limit !== undefined);

/** Returns the range between two places on a column's axis. At its edge, an end is open. */
export function rangeBetween(column, a, b) {
  const [low, high] = [Math.min(a, b), Math.max(a, b)];
  const value = (place) => column.scale.roundValue(clamp(place));
  return rangeOf(low > 0 ? value(low) : undefined, high < 1 ? value(high) : undefined);
}

/** Returns the places of a column's bounds, which are the ends of its axis if it has none. */
export function boundPlaces(column) {
  const [low, high] = [limitOf(column, ">="), limitOf(column, "<=")];
  return [low ?? -Infinity, high ?? Infinity].map((value) => column.scale.place(value));
}

/** Replaces the comparisons of some columns, given as pairs, and finds the rows that meet all. */
export function setBounds(...changes) {
  const bounds = new Map(state.bounds);
  for (const [column, comparisons] of changes) {
    if (comparisons.length) bounds.set(column, comparisons);
    else bounds.delete(column);
  }
  let within = allRows;
  for (const [column, comparisons] of bounds) {
    const cells = column.kind === "number" ? column.numbers : column.cells;
    if (column.kind === "date") within = within.filter((row) => cells[row] !== "");
    for (const { relation, limit } of comparisons) {
      const meets = RELATIONS[relation];
      within = within.filter((row) => meets(cells[row], limit));
    }
  }
  const isWithin = new Uint8Array(allRows.length);
  for (const row of within) isWithin[row] = 1;
  state.change({ bounds, within, isWithin });
}

export function boundInWords(column) {
  const spelt = comparisonsOf(column).map(
    ({ relation, limit }) => `${SIGNS[relation]} ${limit === "" ? "empty" : limit}`,
  );
  return `${column.label} ${spelt.join(" and ")}`;
}
