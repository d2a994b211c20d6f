// The bounds that are set and how many candidates meet them, always in view.

import { button, byId, element, goTo, say } from "../shared/dom.js";
import { state, tally } from "./archive.js";
import { boundInWords, setBounds } from "./bounds.js";

function release(...columns) {
  setBounds(...columns.map((column) => [column, []]));
  (byId("active").querySelector("button") ?? byId("bounds-title")).focus({ preventScroll: true });
}

function chip(column) {
  const label = { "aria-label": `Clear ${boundInWords(column)}` };
  return element(
    "li",
    {},
    boundInWords(column),
    button("✕", () => release(column), label),
  );
}

export function connectDock() {
  byId("clear").addEventListener("click", () => release(...state.bounds.keys()));
  byId("to-command").addEventListener("click", () => goTo(byId("again-title")));
  state.watch(["bounds"], () => {
    byId("status").hidden = !state.bounds.size;
    say(byId("count"), tally(state.within));
    byId("active").replaceChildren(...[...state.bounds.keys()].map(chip));
  });
}
