// The page's data, and the few ways in which the script touches the document.

export const byId = (id) => document.getElementById(id);
export const data = JSON.parse(byId("data").textContent);

export const upTo = (count) => Array.from({ length: count }, (_, at) => at);
export const whole = (count) => count.toLocaleString("en-GB");
export const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
export const percent = (share) => `${(100 * share).toFixed(2)}%`;
export const clamp = (value, low = 0, high = 1) => Math.min(Math.max(value, low), high);

document.documentElement.classList.add("scripted");
document.addEventListener("click", ({ target }) => {
  if (target.matches(".skip")) target.parentElement.querySelector(":scope > .unseen").focus();
});

/** Makes an element. Children that are strings become text, never markup. */
export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") made.addEventListener(name, value);
    else if (value !== undefined) made.setAttribute(name, value);
  }
  made.append(...children);
  return made;
}

export const button = (text, click, attributes = {}) =>
  element("button", { type: "button", click, ...attributes }, text);

export const option = (value, text) => element("option", { value }, text);

export const discStyle = (colour, ink) => `background:${colour};color:${ink}`;

/** Sets a text only if it is new, or a screen reader would read it out again. */
export function say(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/** Makes a change that may move or remove the focused control, and keeps the focus near. */
export function keepingFocus(change, fallback) {
  const focused = document.activeElement;
  change();
  if (document.activeElement === focused) return;
  if (focused.isConnected) focused.focus({ preventScroll: true });
  if (document.activeElement !== focused) fallback()?.focus({ preventScroll: true });
}

/** Makes a change to what is above `anchor`, and scrolls so that the anchor seems not to move. */
export function keepingInPlace(anchor, change) {
  const before = anchor.getBoundingClientRect().top;
  change();
  scrollBy(0, anchor.getBoundingClientRect().top - before);
}

/** Brings a section's heading to the top, and gives it the focus. */
export function goTo(heading) {
  heading.scrollIntoView();
  heading.focus({ preventScroll: true });
}

/** Calls `action` with the number in a data attribute, for a click on anything that has one. */
export function onClickOf(name, action) {
  document.addEventListener("click", ({ target }) => {
    const found = target.closest(`[data-${name}]`);
    if (found) action(Number(found.dataset[name]), found);
  });
}

/** What the reader has done so far. Each listener names the parts that it depends on. */
export class State {
  #listeners = [];

  constructor(parts) {
    Object.assign(this, parts);
  }

  change(parts) {
    Object.assign(this, parts);
    for (const [names, listener] of this.#listeners) {
      if (names.some((name) => name in parts)) listener();
    }
  }

  watch(names, listener) {
    this.#listeners.push([names, listener]);
    listener();
  }
}
