// A table of rows that sorts, turns pages, and never loses the keyboard's place.

import { button, element, keepingFocus, say, whole } from "./dom.js";

const MOST_PRINTED = 2000;
const collator = new Intl.Collator("en", { numeric: true });
const printing = matchMedia("print");

function compare(a, b, direction) {
  if (a === undefined || b === undefined) return (a === undefined) - (b === undefined);
  return direction * (typeof a === "string" ? collator.compare(a, b) : a - b);
}

/**
 * A field has a `label`, a `cell` for a row, and a `key` if it sorts.
 * `source` gives all the rows in their first order, and `keeps` tells which are shown.
 */
export class RowTable {
  #made = new Map();
  #order;
  #sorting;
  #page = 0;
  #isPrinting = false;

  constructor(table, { fields, source, keeps = () => true, size, printed = size, open, update }) {
    Object.assign(this, { table, fields, source, keeps, size, printed, open, update });
    table.classList.add("rows");
    table.tHead.replaceChildren(element("tr", {}, ...fields.map((field) => this.#head(field))));
    this.range = element("span", { role: "status" });
    this.turns = [-1, 1].map((by) => button(by < 0 ? "Previous" : "Next", () => this.#turn(by)));
    this.pager = element("div", { class: "pager" }, this.range, ...this.turns);
    table.parentElement.after(this.pager);

    const print = (isPrinting) => {
      this.#isPrinting = isPrinting;
      this.draw();
    };
    addEventListener("beforeprint", () => print(true));
    addEventListener("afterprint", () => print(false));
    printing.addEventListener("change", () => print(printing.matches));
  }

  /** The rows that are shown, on all pages, in their order. */
  get rows() {
    if (!this.#order) {
      this.#order = [...this.source()];
      const { field, direction } = this.#sorting ?? {};
      if (field) this.#order.sort((a, b) => compare(field.key(a), field.key(b), direction));
    }
    return this.#order.filter(this.keeps);
  }

  /** Draws after the source has changed. */
  reload({ keepPage = false } = {}) {
    this.#order = undefined;
    if (!keepPage) this.#made.clear();
    this.draw({ keepPage });
  }

  draw({ keepPage = true } = {}) {
    const { rows } = this;
    const last = Math.max(Math.ceil(rows.length / this.size) - 1, 0);
    this.#page = keepPage ? Math.min(this.#page, last) : 0;
    this.count = rows.length;
    const start = this.#isPrinting ? 0 : this.#page * this.size;
    const size = this.#isPrinting ? Math.min(this.printed, MOST_PRINTED) : this.size;
    const shown = rows.slice(start, start + size);
    this.#place(shown);
    say(
      this.range,
      `${whole(start + 1)} to ${whole(start + shown.length)} of ${whole(rows.length)}`,
    );
    this.pager.hidden = shown.length === rows.length;
    this.turns[0].ariaDisabled = this.#page === 0;
    this.turns[1].ariaDisabled = this.#page === last;
  }

  /** Turns to a row, and scrolls the table alone to it. */
  reveal(row) {
    const at = this.rows.indexOf(row);
    if (at >= 0) this.#page = Math.floor(at / this.size);
    this.draw();
    if (at < 0) return;
    const [frame, line] = [this.table.parentElement, this.#made.get(row)];
    const top = line.offsetTop - this.table.tHead.offsetHeight;
    const least = line.offsetTop + line.offsetHeight - frame.clientHeight;
    frame.scrollTop = Math.min(Math.max(frame.scrollTop, least), top);
  }

  #place(rows) {
    const [body] = this.table.tBodies;
    const lines = rows.map((row) => this.#made.get(row) ?? this.#line(row));
    this.#made = new Map(rows.map((row, at) => [row, lines[at]]));
    for (const [row, line] of this.#made) this.update?.(row, line);
    if (lines.length === body.rows.length && lines.every((line, at) => line === body.rows[at])) {
      return;
    }
    const was = [...body.rows].findIndex((line) => line.contains(document.activeElement));
    const neighbour = () => lines[Math.min(was, lines.length - 1)]?.querySelector("button");
    keepingFocus(
      () => body.replaceChildren(...lines),
      () => neighbour() ?? this.table.parentElement,
    );
  }

  #line(row) {
    const cells = this.fields.map((field) => {
      const cell = field.cell(row);
      cell.dataset.name = field.label;
      return cell;
    });
    const click = ({ target }) => {
      const isSelecting = !getSelection().isCollapsed && line.contains(getSelection().anchorNode);
      if (target.closest(".action") || (isSelecting && !target.closest("button"))) return;
      this.open(row, line.querySelector("button"));
    };
    const line = element("tr", { click }, ...cells);
    return line;
  }

  #head(field) {
    const kind = field.isAction ? "action" : field.isText ? "text" : undefined;
    const head = element("th", { scope: "col", class: kind });
    const sort = () => {
      const direction = this.#sorting?.field === field ? -this.#sorting.direction : 1;
      for (const other of head.parentElement.cells) other.removeAttribute("aria-sort");
      head.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
      this.#sorting = { field, direction };
      this.reload();
    };
    const plain = element("span", { class: field.isAction ? "unseen" : undefined }, field.label);
    head.append(field.key ? button(field.label, sort) : plain);
    return head;
  }

  #turn(by) {
    this.#page = Math.max(this.#page + by, 0);
    this.draw();
    this.table.parentElement.scrollTop = 0;
  }
}
