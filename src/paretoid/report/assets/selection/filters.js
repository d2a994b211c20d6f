// A control for each column's bounds: a range of numbers, a range of days, or a choice of values.

import { button, byId, element, option } from "../shared/dom.js";
import { svgElement } from "../shared/marks.js";
import { allRows, objectives, state, wholeColumns } from "./archive.js";
import { comparisonsOf, limitOf, rangeOf, setBounds } from "./bounds.js";
import { brush } from "./brush.js";

const BINS = 40;
const BINNED_ROWS = 5000; // the rows are in a random order, so the first are a fair sample
const MOST_AT_FIRST = 8; // columns besides the objectives
const MOST_CHOICES = 12;
const MOST_SUGGESTED = 200;
const DAY = 86_400_000;

let isTyping = false;

const labelled = (text, control) => element("label", { class: "field" }, text, control);

/** Shows a value in a field, unless the reader is typing there. */
function fill(input, value) {
  if (document.activeElement === input && isTyping) return;
  input.value = value ?? "";
  input.ariaInvalid = false;
}

function whileTyping(change) {
  isTyping = true;
  change();
  isTyping = false;
}

function histogram(column) {
  const counts = (keeps) => {
    const [found, { places }] = [new Array(BINS).fill(0), column];
    for (let row = 0; row < Math.min(places.length, BINNED_ROWS); row++) {
      if (keeps(row) && places[row] >= 0)
        found[Math.min(Math.floor(places[row] * BINS), BINS - 1)]++;
    }
    return found;
  };
  const all = counts(() => true);
  const height = (count) => count && Math.max(count / Math.max(...all), 0.06);
  const bars = (own) => own.map((count, at) => `M${at} 1h.85v${-height(count)}h-.85z`).join("");
  const picture = svgElement("svg", { viewBox: `0 0 ${BINS} 1`, preserveAspectRatio: "none" });
  const within = svgElement("path", { class: "within" });
  picture.append(svgElement("path", { class: "all", d: bars(all) }), within);
  state.watch(["bounds"], () =>
    within.setAttribute("d", bars(counts((row) => state.isWithin[row]))),
  );
  return picture;
}

function numberControl(column) {
  const strip = element("div", { class: "strip track", "aria-hidden": true }, histogram(column));
  brush(strip, column, { byFinger: true });
  const finite = column.numbers.filter(Number.isFinite);
  const inputs = [Math.min, Math.max].map((end) => {
    const placeholder = column.spell(finite.reduce((a, b) => end(a, b)));
    return element("input", { type: "text", autocomplete: "off", placeholder });
  });
  const problem = element("p", { class: "problem", role: "status" });
  const read = (input) => {
    const text = input.value.trim().replaceAll("−", "-");
    return text === "" ? undefined : Number(text);
  };
  const apply = () => {
    const ends = inputs.map(read);
    const faults = ends.map((end) => end !== undefined && !Number.isFinite(end));
    if (!faults.includes(true)) whileTyping(() => setBounds([column, rangeOf(...ends)]));
    inputs.forEach((input, at) => {
      input.ariaInvalid = faults[at];
    });
    if (faults.includes(true)) problem.textContent = "Type a number such as 12.5, with a point.";
    else if (ends[0] > ends[1]) problem.textContent = "The least is above the most.";
  };
  for (const input of inputs) input.addEventListener("input", apply);
  state.watch(["bounds"], () => {
    fill(inputs[0], limitOf(column, ">="));
    fill(inputs[1], limitOf(column, "<="));
    problem.textContent = "";
  });
  const limits = [labelled("at least", inputs[0]), labelled("at most", inputs[1])];
  return [strip, element("div", { class: "limits" }, ...limits), problem];
}

function dateControl(column) {
  const shifted = (day, by) =>
    day ? new Date(Date.parse(day) + by * DAY).toISOString().slice(0, 10) : undefined;
  const apply = () => {
    const range = rangeOf(shifted(inputs[0].value, 0), shifted(inputs[1].value, 1), "<");
    whileTyping(() => setBounds([column, range]));
  };
  const inputs = [0, 1].map(() =>
    element("input", { type: "date", max: "9999-12-30", input: apply }),
  );
  state.watch(["bounds"], () => {
    fill(inputs[0], limitOf(column, ">="));
    fill(inputs[1], shifted(limitOf(column, "<"), -1));
  });
  const limits = [labelled("from", inputs[0]), labelled("up to", inputs[1])];
  return [element("div", { class: "limits" }, ...limits)];
}

function choiceControl(column, values) {
  const apply = () => {
    const [on, off] = [true, false].map((is) => values.filter((_, at) => boxes[at].checked === is));
    const [relation, limits] = on.length === 1 && off.length ? ["==", on] : ["!=", off];
    setBounds([column, limits.map((limit) => ({ relation, limit }))]);
  };
  const boxes = values.map(() => element("input", { type: "checkbox", change: apply }));
  state.watch(["bounds"], () => {
    const meets = (value) => (own) => (value === own.limit) === (own.relation === "==");
    boxes.forEach((box, at) => {
      box.checked = comparisonsOf(column).every(meets(values[at]));
    });
  });
  const text = (value) => column.shown(column.cells.indexOf(value)) || "(empty)";
  const choices = values.map((value, at) => element("label", {}, boxes[at], text(value)));
  return [element("div", { class: "choices" }, ...choices)];
}

function textControl(column, values) {
  const list = `values-${wholeColumns.indexOf(column)}`;
  const apply = () => {
    const comparisons = input.value ? [{ relation: "==", limit: input.value }] : [];
    whileTyping(() => setBounds([column, comparisons]));
  };
  const input = element("input", { type: "text", list, autocomplete: "off", input: apply });
  state.watch(["bounds"], () => fill(input, limitOf(column, "==")));
  const suggestions = values.slice(0, MOST_SUGGESTED).map((value) => option(value, ""));
  return [labelled("is exactly", input), element("datalist", { id: list }, ...suggestions)];
}

function controlFor(column) {
  if (column.kind === "number") return numberControl(column);
  if (column.kind === "date") return dateControl(column);
  const values = [...new Set(column.cells)].sort();
  const isFew = values.length <= MOST_CHOICES && values.length < allRows.length;
  return (isFew ? choiceControl : textControl)(column, values);
}

function filterFor(column) {
  const release = () => {
    filter.querySelector("input").focus();
    setBounds([column, []]);
  };
  const clear = button("Clear", release, { class: "link", "aria-label": `Clear ${column.label}` });
  const head = element("div", { class: "bar" }, element("b", {}, column.label), clear);
  const attributes = { class: "filter", "aria-label": column.label };
  const filter = element("fieldset", attributes, head, ...controlFor(column));
  state.watch(["bounds"], () => {
    clear.hidden = !state.bounds.has(column);
  });
  return filter;
}

export function connectFilters() {
  const others = wholeColumns.filter((column) => column.objective === null);
  const waiting = new Set([...objectives, ...others]);
  const menu = byId("more-filters").querySelector("select");
  const add = (column) => {
    waiting.delete(column);
    byId("filters").append(filterFor(column));
  };
  const offer = () => {
    const options = [...waiting].map((column) =>
      option(wholeColumns.indexOf(column), column.label),
    );
    menu.replaceChildren(...options);
    byId("more-filters").hidden = !waiting.size;
  };
  [...objectives, ...others.slice(0, MOST_AT_FIRST)].forEach(add);
  offer();
  byId("add-filter").addEventListener("click", () => {
    add(wholeColumns[menu.value]);
    offer();
    byId("filters").lastChild.querySelector("input").focus();
  });
  state.watch(["bounds"], () => {
    const dragged = [...state.bounds.keys()].filter((column) => waiting.has(column));
    dragged.forEach(add);
    if (dragged.length) offer();
  });
}
