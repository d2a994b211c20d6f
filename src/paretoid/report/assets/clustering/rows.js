// The doubtful rows and the outliers of the answer that is shown, and any row that is opened.

import { button, byId, discStyle, element } from "../shared/dom.js";
import { connectPanel, openPanel } from "../shared/panel.js";
import { nameOf, pairsTable, sheetFields, wholeRow } from "../shared/sheet.js";
import { RowTable } from "../shared/table.js";
import { clusterName, shownAnswer, state } from "./answers.js";

const certaintyOf = (row) => `${shownAnswer().certainty[row]}%`;
const scoreOf = (row) => (shownAnswer().scores[row] / 100).toFixed(2);

function clusterCell(row) {
  const { labels, colours, inks } = shownAnswer();
  const label = labels[row];
  const look =
    label < 0
      ? { class: "link" }
      : { class: "disc", style: discStyle(colours[label], inks[label]) };
  const name = { "aria-label": `${clusterName(label)}: open ${nameOf(row)}` };
  return element(
    "th",
    { scope: "row" },
    button(label < 0 ? "noise" : String(label), undefined, { ...look, ...name }),
  );
}

function singledOut(id, label, figure, spell) {
  const table = new RowTable(byId(id), {
    fields: [
      {
        label: "cluster",
        isText: true,
        key: (row) => shownAnswer().labels[row],
        cell: clusterCell,
      },
      {
        label,
        key: (row) => shownAnswer()[figure][row],
        cell: (row) => element("td", {}, spell(row)),
      },
      ...sheetFields(),
    ],
    source: () => shownAnswer()[id],
    size: 10,
    printed: 20,
    open: (row, from) => openPanel(state, row, from),
    update: (row, line) => {
      line.ariaCurrent = row === state.opened;
    },
  });
  state.watch(["shown"], () => {
    table.reload();
    byId(id).parentElement.classList.toggle("empty", !table.count);
  });
  state.watch(["opened"], () => table.draw());
}

function describeRow(row) {
  const label = shownAnswer().labels[row];
  const standing = [
    ["cluster", label < 0 ? "noise" : String(label)],
    ...(label < 0 ? [] : [["certainty", certaintyOf(row)]]),
    ["outlier score", scoreOf(row)],
  ];
  const name = nameOf(row);
  const body = [
    pairsTable("In this answer", standing, { id: "standing" }),
    wholeRow(row, "Its values"),
  ];
  return {
    title: name.replace(/^(line|row) /, (word) => word[0].toUpperCase() + word.slice(1)),
    body,
  };
}

export function connectRows() {
  singledOut("doubtful", "certainty", "certainty", certaintyOf);
  singledOut("outliers", "outlier score", "scores", scoreOf);
  connectPanel(state, ["shown"], describeRow);
}
