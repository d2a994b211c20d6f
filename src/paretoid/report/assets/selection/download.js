// The short list as a CSV file that `paretoid select` reads back.

import { byId, data, element } from "../shared/dom.js";
import { columns, places } from "../shared/sheet.js";
import { numberOf } from "./archive.js";
import { shortList } from "./lists.js";

const NAME = -1; // in place of a row

const forCsv = (cell) => (/[",\r\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell);

/** Python found the cells that a spreadsheet would run, and they get an apostrophe. */
function guardedCell(column, row) {
  const text = row === NAME ? column.heading : (column.cells[row] ?? "");
  return column.guarded.has(row) ? `'${text}` : text;
}

/** Returns the columns that say which row each is. One whose name is taken gets a number. */
function addedColumns() {
  const added = { pick: numberOf };
  if (places.file) added.file = (row) => data.sheet.guardedFiles[places.file[row]];
  for (const name of ["row", "line", "sheet_row"]) {
    if (places[name]) added[name] = (row) => places[name][row];
  }
  const taken = new Set(columns.map(({ name }) => name.toLowerCase()));
  return Object.entries(added).map(([name, cell]) => {
    let number = 1;
    const numbered = () => (number > 1 ? `${name}_${number}` : name);
    while (taken.has(numbered())) number++;
    return (row) => (row === NAME ? numbered() : String(cell(row)));
  });
}

function shortListCsv() {
  const writers = [
    ...columns.map((column) => (row) => guardedCell(column, row)),
    ...addedColumns(),
  ];
  const line = (row) => `${writers.map((write) => forCsv(write(row))).join(",")}\n`;
  const text = [NAME, ...shortList.rows].map(line).join("");
  return /\P{ASCII}/u.test(text) ? `\ufeff${text}` : text; // or Excel would not take it for UTF-8
}

export function connectDownload() {
  byId("download").addEventListener("click", () => {
    const href = URL.createObjectURL(new Blob([shortListCsv()], { type: "text/csv" }));
    element("a", { href, download: "short-list.csv" }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  });
}
