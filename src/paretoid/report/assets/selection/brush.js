// A range on an axis that is dragged anew, or by either end.

import { clamp, element, percent } from "../shared/dom.js";
import { onDrag } from "../shared/drag.js";
import { state } from "./archive.js";
import { boundPlaces, limitOf, rangeBetween, rangeOf, setBounds } from "./bounds.js";

/** Makes `track` set and show a column's bounds. If `isFlipped`, its values run leftwards. */
export function brush(track, column, { isFlipped = false, byFinger = false } = {}) {
  const along = (x) => (isFlipped ? 1 - x : x);
  const handles = [0, 1].map((end) =>
    element("div", { class: "handle", style: `left:${percent(along(end))}` }),
  );
  const band = element("div", { class: "band" }, ...handles);
  track.append(band);

  const begin = (from, target) => {
    const end = handles.indexOf(target);
    if (end < 0)
      return ({ x }) => setBounds([column, rangeBetween(column, along(from.x), along(x))]);
    const other = limitOf(column, end ? ">=" : "<="); // it may have been typed, and keeps its digits
    return ({ x }) => {
      const place = clamp(along(x));
      const limit = place === end ? undefined : column.scale.roundValue(place);
      const ends = end ? [other, limit] : [limit, other];
      setBounds([column, rangeOf(...(ends[0] > ends[1] ? ends.reverse() : ends))]);
    };
  };
  onDrag(track, begin, { byFinger: (target) => byFinger && handles.includes(target) });

  state.watch(["bounds"], () => {
    const [left, right] = boundPlaces(column)
      .map(along)
      .sort((a, b) => a - b);
    band.style.cssText = `left:${percent(left)};right:${percent(1 - right)}`;
    track.classList.toggle("bounded", state.bounds.has(column));
  });
}
