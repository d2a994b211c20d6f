// Two candidates side by side.

import { byId, element, option } from "../shared/dom.js";
import { columns, idColumn, nameOf } from "../shared/sheet.js";
import { allRows, objectives, state, titleOf } from "./archive.js";

const compared = [
  ...objectives,
  ...columns.filter((column) => column.objective === null && column !== idColumn),
];

/** Writes a difference in the column's notation, unless that would make nothing of it. */
function spellGap(column, gap) {
  const text = column.spell(gap);
  return Number(text) === 0 ? String(Number(gap.toPrecision(2))).replace("-", "−") : text;
}

function changeIn(column, from, to) {
  if (!column.holds(from) || !column.holds(to)) return { text: "" };
  const [a, b] = [column.key(from), column.key(to)];
  if (a === b) return { text: "same", isSame: true };
  if (column.kind !== "number" || !Number.isFinite(b - a)) return { text: "differs" };
  const sign = b > a ? "+" : "−";
  const share = a ? Math.abs((100 * (b - a)) / a) : Infinity;
  const inPercent =
    share >= 0.01 && share < 1e6
      ? ` (${sign}${Number(share.toPrecision(share < 1 ? 2 : 3))}%)`
      : "";
  const verdict = b > a === column.scale.maximise ? "better" : "worse";
  const text = `${sign}${spellGap(column, Math.abs(b - a))}${inPercent}`;
  return { text, verdict: column.objective === null ? undefined : verdict };
}

function comparedLine(column, pair) {
  const { text, isSame, verdict } = changeIn(column, ...pair);
  const kind = { class: column.kind === "number" ? undefined : "long" };
  return element(
    "tr",
    { class: isSame ? "same" : undefined },
    element("th", { scope: "row" }, column.label),
    ...pair.map((row) => element("td", kind, column.shown(row))),
    element("td", { class: verdict }, text, verdict ? ` ${verdict}` : ""),
  );
}

export function connectCompare() {
  byId("compare").hidden = allRows.length < 2;
  if (allRows.length < 2) return;
  const menus = [...byId("pair").querySelectorAll("select")];
  for (const menu of menus) {
    menu.addEventListener("change", () =>
      state.change({ pair: menus.map(({ value }) => Number(value)) }),
    );
  }
  state.watch(["pair", "listed"], () => {
    const { pair } = state;
    const offered = [...new Set([...state.listed, ...pair])];
    menus.forEach((menu, side) => {
      menu.replaceChildren(...offered.map((row) => option(row, `${titleOf(row)}: ${nameOf(row)}`)));
      menu.value = pair[side];
    });
    const head = (...content) => element("th", { scope: "col" }, ...content);
    const heads = pair.map((row) => head(titleOf(row), element("br"), nameOf(row)));
    const first = element("th", { scope: "col", class: "text" }, "column");
    const table = byId("differences");
    table.tHead.replaceChildren(element("tr", {}, first, ...heads, head("change")));
    table.tBodies[0].replaceChildren(...compared.map((column) => comparedLine(column, pair)));
  });
}
