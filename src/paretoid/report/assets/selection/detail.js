// What the panel says of a candidate.

import { button, byId, counted, element, goTo } from "../shared/dom.js";
import { connectPanel, openPanel } from "../shared/panel.js";
import { nameOf, pairsTable, wholeRow } from "../shared/sheet.js";
import {
  isListed,
  isPick,
  labels,
  marksOf,
  objectives,
  picks,
  state,
  titleOf,
  toggleListed,
} from "./archive.js";

/** Leaves the panel for a section, which it would cover on a small screen. */
function leaveFor(heading, change) {
  state.change({ ...change, opened: null });
  goTo(byId(heading));
}

function standsFor(row) {
  if (!isPick(row)) {
    const owner = labels[row];
    if (owner < 0 || !isPick(owner)) return [];
    const open = button(`Pick ${owner + 1}`, () => openPanel(state, owner, open), {
      class: "link",
    });
    return [element("p", {}, open, " stands for it.")];
  }
  const ranges = objectives.map((column, at) => [
    column.label,
    picks.ranges[row][at].map((value) => column.spell(value)).join(" to "),
  ]);
  const list = button("List them", () => leaveFor("all-title", { owner: row }), { class: "link" });
  const caption = `It stands for ${counted(picks.counts[row], "candidate")}`;
  return [pairsTable(caption, ranges, { id: "ranges" }), element("p", {}, list)];
}

function describeCandidate(row) {
  const facts = marksOf(row).map(
    ({ name }) => `${name === "compromise" ? "the" : name === "knee" ? "a" : "an"} ${name}`,
  );
  if (!state.isWithin[row]) facts.push("outside the bounds");
  const toggle = isListed(row) ? "Remove from the short list" : "Add to the short list";
  const compare = () => {
    const [from, to] = state.pair;
    leaveFor("compare-title", { pair: [row === to ? from : to, row] });
  };
  const actions = [
    button(toggle, () => toggleListed(row), { id: "toggle" }),
    button("Compare", compare, { id: "to-compare" }),
  ];
  const body = [
    element(
      "p",
      { id: "which" },
      nameOf(row),
      facts.length ? `. It is ${facts.join(" and ")}.` : "",
    ),
    element("div", { class: "actions" }, ...actions),
    wholeRow(row, "Its row"),
    ...standsFor(row),
  ];
  return { title: titleOf(row), body };
}

export function connectDetail() {
  connectPanel(state, ["listed", "bounds"], describeCandidate);
}
