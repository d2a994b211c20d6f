// The short list, and the table of all candidates.

import {
  button,
  byId,
  data,
  discStyle,
  element,
  keepingInPlace,
  option,
  say,
  upTo,
  whole,
} from "../shared/dom.js";
import { DRAG_BEGAN, DRAG_ENDED } from "../shared/drag.js";
import { openPanel } from "../shared/panel.js";
import { idColumn, inputOrder, nameOf, places, sheetFields } from "../shared/sheet.js";
import { RowTable } from "../shared/table.js";
import {
  allRows,
  isListed,
  isPick,
  labels,
  marksOf,
  numberOf,
  paintOf,
  pickCount,
  picks,
  state,
  tally,
  toggleListed,
} from "./archive.js";

const openRow = (row, from) => openPanel(state, row, from);

function signsOf(row) {
  return marksOf(row).flatMap(({ kind, name }) => [
    element("span", { class: `sign ${kind}`, title: name }),
    element("span", { class: "unseen" }, name),
  ]);
}

function numberCell(row) {
  const { colour, ink } = paintOf(row);
  const disc = button(String(numberOf(row)), undefined, {
    class: isPick(row) ? "disc" : "disc added",
    style: discStyle(colour, ink),
    "aria-label": `Open pick ${numberOf(row)}`,
  });
  return element("th", { scope: "row" }, disc, ...signsOf(row));
}

function openerCell(row) {
  const open = button("Open", undefined, { class: "link", "aria-label": `Open ${nameOf(row)}` });
  return element("th", { scope: "row" }, open, ...signsOf(row));
}

const actionField = {
  label: "on the short list",
  isAction: true,
  cell: (row) =>
    element(
      "td",
      { class: "action" },
      button("", () => toggleListed(row)),
    ),
};

const countField = {
  label: "stands for",
  key: (row) => picks.counts[row],
  cell: (row) => element("td", {}, isPick(row) ? whole(picks.counts[row]) : "added"),
};

const ownerField = {
  label: "its pick",
  key: (row) => labels[row],
  cell: (row) => element("td", {}, labels[row] < 0 ? "" : String(labels[row] + 1)),
};

function updateLine(row, line) {
  const action = line.querySelector(".action button");
  say(action, isListed(row) ? "Remove" : "Add");
  action.ariaLabel = `${action.textContent} ${nameOf(row)}`;
  line.ariaCurrent = row === state.opened;
}

export const shortList = new RowTable(byId("picks"), {
  fields: [
    { label: "pick", isText: true, key: numberOf, cell: numberCell },
    ...sheetFields(countField),
    actionField,
  ],
  source: () => state.listed,
  keeps: (row) => state.isWithin[row],
  size: 50,
  printed: Infinity,
  open: openRow,
  update: updateLine,
});

function shortListStatus() {
  const [shown, all] = [shortList.count, state.listed.length];
  if (!all) return "It is empty: add candidates from the table below.";
  return shown < all ? `${whole(shown)} of ${whole(all)} within the bounds` : "";
}

export function connectShortList() {
  byId("reset").addEventListener("click", () => {
    byId("download").focus();
    state.change({ listed: upTo(pickCount) });
  });
  state.watch(["listed"], () => {
    shortList.reload({ keepPage: true });
    byId("reset").hidden = state.listed.length === pickCount && state.listed.every(isPick);
  });
  state.watch(["bounds", "listed"], () => {
    shortList.draw();
    say(byId("listed"), shortListStatus());
  });
  state.watch(["opened"], () => shortList.reveal(state.opened));

  // A list that shrank during a drag would pull the plot below it from under the pointer.
  const section = byId("short-list");
  addEventListener(DRAG_BEGAN, () => {
    section.style.cssText = `height:${section.offsetHeight}px;overflow:hidden`;
  });
  addEventListener(DRAG_ENDED, ({ target }) =>
    keepingInPlace(target, () => section.removeAttribute("style")),
  );
}

export function connectCandidates() {
  const [find, owner] = [byId("find"), byId("owner")];
  let sought = "";
  const isFound = (row) =>
    String((places.line ?? places.row)[row]) === sought ||
    idColumn?.cells[row]?.toLowerCase().includes(sought);
  const inOrder = [...allRows].sort((a, b) => inputOrder(a) - inputOrder(b));
  const table = new RowTable(byId("candidates"), {
    fields: [
      { label: "candidate", isText: true, cell: openerCell },
      ...(pickCount ? sheetFields(ownerField) : sheetFields()),
      actionField,
    ],
    source: () => inOrder,
    keeps: (row) =>
      state.isWithin[row] &&
      (state.owner === null || labels[row] === state.owner) &&
      (!sought || isFound(row)),
    size: 10,
    open: openRow,
    update: updateLine,
  });
  const draw = () => {
    table.draw({ keepPage: false });
    owner.value = state.owner ?? "";
    const isNarrowed = sought || state.owner !== null;
    const held = data.weights === null ? "" : ` (${whole(table.count)} on the page)`;
    say(
      byId("found"),
      sought ? `${whole(table.count)} found` : tally(isNarrowed ? table.rows : state.within) + held,
    );
  };
  owner.append(
    option("", "any pick"),
    ...upTo(pickCount).map((at) => option(at, `pick ${at + 1}`)),
  );
  owner.addEventListener("change", () =>
    state.change({ owner: owner.value ? Number(owner.value) : null }),
  );
  find.addEventListener("input", () => {
    sought = find.value.trim().toLowerCase();
    draw();
  });
  state.watch(["bounds", "owner"], draw);
  state.watch(["listed", "opened"], () => table.draw());
}
