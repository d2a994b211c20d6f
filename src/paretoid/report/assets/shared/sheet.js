// The rows that the page holds: their columns, and how a reader finds each in the input.

import { Column } from "./column.js";
import { data, element } from "./dom.js";

const LONG = 24; // characters, beyond which a cell may wrap

export const columns = data.sheet.columns.map((spec) => new Column(spec));
export const idColumn = columns[data.sheet.id];
export const { places } = data.sheet;

export function whereIs(row) {
  let place = places.line ? `line ${places.line[row]}` : `row ${places.row[row]}`;
  if (places.sheet_row) place += ` (row ${places.sheet_row[row]} in a spreadsheet)`;
  return places.file ? `${places.files[places.file[row]]}, ${place}` : place;
}

export const inputOrder = (row) => (places.file?.[row] ?? 0) * 2 ** 32 + places.row[row];

export function nameOf(row) {
  if (!idColumn?.holds(row)) return whereIs(row);
  return `${idColumn.label} ${idColumn.cells[row]}, ${whereIs(row)}`;
}

function textCell(text, isNumber) {
  const kind = text.length > LONG ? "text long" : "text";
  return element("td", { class: isNumber ? undefined : kind }, text);
}

const field = (column) => ({
  label: column.label,
  isText: column.kind !== "number",
  key: (row) => column.key(row),
  cell: (row) => textCell(column.shown(row), column.kind === "number"),
});

const idField = idColumn && {
  ...field(idColumn),
  isText: true,
  cell: (row) => textCell(idColumn.cells[row] ?? "–"),
};
const placeField = {
  label: "where",
  isText: true,
  key: inputOrder,
  cell: (row) => element("td", { class: "place" }, whereIs(row)),
};

/** Returns a table's fields: the id, any objectives, `more`, the row's place, and other columns. */
export function sheetFields(...more) {
  const tabled = data.tabled.map((at) => columns[at]);
  return [
    ...(idField ? [idField] : []),
    ...tabled.filter(({ objective }) => objective !== null).map(field),
    ...more,
    placeField,
    ...tabled.filter(({ objective }) => objective === null).map(field),
  ];
}

/** Returns a table of names and values. */
export function pairsTable(caption, pairs, attributes = {}) {
  const rows = pairs.map(([name, value]) =>
    element("tr", {}, element("th", { scope: "row" }, name), element("td", {}, value)),
  );
  const parts = [element("caption", {}, caption), element("tbody", {}, ...rows)];
  return element("table", { class: "pairs", ...attributes }, ...parts);
}

/** Returns every cell of a row, with all its digits. */
export function wholeRow(row, caption) {
  const held = columns.filter((column) => column.holds(row));
  const pairs = held.map((column) => [column.label, column.cells[row]]);
  return pairs.length ? pairsTable(caption, pairs, { id: "whole-row" }) : "";
}
