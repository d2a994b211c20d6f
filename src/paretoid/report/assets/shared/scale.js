// From values to places along an axis, from 0 to 1, and back. Python chose the axis and its ticks.

import { clamp } from "./dom.js";

const STEPS = 200; // that a drag along the whole axis can tell apart

export class Scale {
  constructor(axis) {
    Object.assign(this, axis);
    this.start = this.#forward(this.low);
    this.length = this.#forward(this.high) - this.start;
  }

  /** A value beyond the axis lies at its edge. */
  place(value) {
    return (this.#forward(clamp(value, this.low, this.high)) - this.start) / this.length;
  }

  /** Returns a value at that place, with no more digits than a drag can mean. */
  roundValue(place) {
    const step = Math.abs(this.#value(place + 1 / STEPS) - this.#value(place));
    const unit = 10 ** Math.floor(Math.log10(step));
    const value = this.#value(place);
    return Number((unit > 0 ? Math.round(value / unit) * unit : value).toPrecision(15));
  }

  #forward(value) {
    if (this.log) return Math.log(value);
    return this.bend ? Math.asinh(Math.asinh((value - this.origin) / this.bend)) : value;
  }

  #value(place) {
    const along = this.start + place * this.length;
    if (this.log) return Math.exp(along);
    return this.bend ? Math.sinh(Math.sinh(along)) * this.bend + this.origin : along;
  }
}
