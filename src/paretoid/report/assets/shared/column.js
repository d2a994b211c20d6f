// A column's cells as the input has them, their values, and how tables write them.

import { Scale } from "./scale.js";

const LONGEST_SHOWN = 60;
const WILD = 1e16;

function parse(cell) {
  if (/^[-+]?inf/i.test(cell)) return cell.startsWith("-") ? -Infinity : Infinity;
  return cell === "" ? Number.NaN : Number(cell);
}

export class Column {
  #numbers;
  #places;

  constructor({ cells, axis, guarded = [], ...rest }) {
    Object.assign(this, rest);
    this.cells = typeof cells === "string" ? cells.split("|") : cells;
    this.scale = axis && new Scale(axis);
    this.guarded = new Set(guarded);
  }

  get numbers() {
    this.#numbers ??= Float64Array.from(this.spelt?.split("|") ?? this.cells, parse);
    return this.#numbers;
  }

  get places() {
    this.#places ??= Float32Array.from(this.numbers, (value) => this.scale.place(value));
    return this.#places;
  }

  /** Writes a number in the column's one notation. */
  spell(value) {
    if (!Number.isFinite(value)) return Number.isNaN(value) ? "" : `${value < 0 ? "−" : ""}inf`;
    let text = value.toFixed(this.decimals).replace(/^-(?=[0.]*$)/, "");
    if (this.exponent || Math.abs(value) >= WILD) {
      text = value.toExponential(this.exponent ? this.decimals : 3);
    }
    return text.replace("+", "").replaceAll("-", "−");
  }

  holds(row) {
    return row < this.cells.length;
  }

  /** Returns a cell as tables show it: a number in that notation, and text in brief. */
  shown(row) {
    if (!this.holds(row)) return "–";
    if (this.kind === "number" && !Number.isNaN(this.numbers[row])) {
      return this.spell(this.numbers[row]);
    }
    const text = this.cells[row];
    return text.length > LONGEST_SHOWN ? `${text.slice(0, LONGEST_SHOWN)}…` : text;
  }

  /** Returns what to sort a row by, which is undefined for an empty cell. */
  key(row) {
    if (this.kind !== "number") return this.cells[row] || undefined;
    return Number.isNaN(this.numbers[row]) ? undefined : this.numbers[row];
  }
}
