// The one open row. It is always in view, and gives the focus back when it closes.

import { byId, keepingFocus, onClickOf } from "./dom.js";

const panel = byId("panel");
const panelTitle = byId("panel-title");
let opener = null;

/** Shows the row `state.opened`, as `describe` gives it, whenever one of `parts` changes. */
export function connectPanel(state, parts, describe) {
  const close = () => {
    const hadFocus = panel.contains(document.activeElement);
    state.change({ opened: null });
    if (hadFocus && opener?.isConnected) opener.focus();
  };
  onClickOf("open", (row, from) => openPanel(state, row, from));
  byId("panel-close").addEventListener("click", close);
  addEventListener("keydown", ({ key }) => {
    if (key === "Escape" && !panel.hidden) close();
  });
  state.watch(["opened", ...parts], () => {
    panel.hidden = state.opened === null;
    if (panel.hidden) return;
    const { title, body } = describe(state.opened);
    const focused = document.activeElement.id;
    panelTitle.textContent = title;
    keepingFocus(
      () => byId("panel-body").replaceChildren(...body),
      () => byId(focused) ?? panelTitle,
    );
  });
}

/** Opens a row. `from` is the control to return to. */
export function openPanel(state, row, from) {
  if (!panel.contains(from ?? null)) opener = from;
  state.change({ opened: row });
  panel.scrollTop = 0;
  panelTitle.focus({ preventScroll: true });
  panelTitle.scrollIntoView({ block: "nearest" });
}
