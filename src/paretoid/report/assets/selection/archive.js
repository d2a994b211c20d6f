// The candidates on the page, and what the reader has made of them.

import { counted, data, State, upTo, whole } from "../shared/dom.js";
import { columns } from "../shared/sheet.js";

export const { labels, picks } = data;
export const pickCount = picks.colours.length;
export const isPick = (row) => row < pickCount;

/** The picks come first, then any other rows that are marked, and the rest in a random order. */
export const allRows = upTo(labels.length);
export const objectives = columns
  .filter((column) => column.objective !== null)
  .sort((a, b) => a.objective - b.objective);
export const wholeColumns = columns.filter((column) => column.holds(labels.length - 1));

export const state = new State({
  bounds: new Map(), // for a column, its comparisons
  isWithin: new Uint8Array(labels.length).fill(1),
  within: allRows,
  listed: upTo(pickCount),
  opened: null,
  owner: null, // the pick whose candidates the table lists
  pair: [0, 1],
});

const addedNumbers = new Map();

/** A pick keeps its number. A candidate that is added gets the next, and keeps that. */
export const numberOf = (row) => (isPick(row) ? row + 1 : addedNumbers.get(row));

export const isListed = (row) => state.listed.includes(row);

export function toggleListed(row) {
  if (numberOf(row) === undefined) addedNumbers.set(row, picks.total + addedNumbers.size + 1);
  const listed = isListed(row) ? state.listed.filter((own) => own !== row) : [...state.listed, row];
  state.change({ listed: listed.sort((a, b) => numberOf(a) - numberOf(b)) });
}

export const titleOf = (row) =>
  isPick(row) || isListed(row) ? `Pick ${numberOf(row)}` : "Candidate";

export const marksOf = (row) => data.marks.filter((mark) => mark.row === row);

export const paintOf = (row) =>
  isPick(row)
    ? { colour: picks.colours[row], ink: picks.inks[row] }
    : { colour: data.tones.ink, ink: "white" };

/** Says how many candidates of the whole archive some rows are, and if that is an estimate. */
export function tally(rows) {
  const total = data.candidates;
  const all = counted(total, "candidate");
  const held = rows.filter((row) => labels[row] >= 0);
  if (data.weights === null) return `${whole(held.length)} of ${all}`;
  // Bounds that every row of a sample meets may yet rule out others.
  if (rows.length === allRows.length && !state.bounds.size) return `${whole(total)} of ${all}`;
  const weight = (row) =>
    row < data.leading ? 1 : (data.weights[row - data.leading] ?? data.weights);
  const sum = held.reduce((sofar, row) => sofar + weight(row), 0);
  const rounded = Math.min(Math.round(Number(sum.toPrecision(held.length < 1000 ? 2 : 3))), total);
  return `An estimated ${whole(rounded)} of ${all}`;
}
