// Dragging over a surface. A finger drags only what asks for it, so that a swipe scrolls the page.

export const DRAG_BEGAN = "drag-began";
export const DRAG_ENDED = "drag-ended";

const SLACK = 4; // pixels; a shorter drag is a click

/** Returns where an event is within a surface, from 0 to 1, with `y` upwards. */
export function placeOf(event, surface) {
  const { left, top, width, height } = surface.getBoundingClientRect();
  return { x: (event.clientX - left) / width, y: 1 - (event.clientY - top) / height };
}

/** `begin` gets the first place and its element, and returns what to do with each later place. */
export function onDrag(surface, begin, { byFinger = () => false } = {}) {
  const tell = (type) => surface.dispatchEvent(new Event(type, { bubbles: true }));
  let drag = null;
  surface.addEventListener("pointerdown", (event) => {
    const isAllowed = event.pointerType !== "touch" || byFinger(event.target);
    drag = isAllowed && event.button === 0 ? { first: event, from: placeOf(event, surface) } : null;
  });
  addEventListener("pointermove", (event) => {
    if (!drag || drag.hasEnded) return;
    const { first } = drag;
    const across = Math.abs(event.clientX - first.clientX);
    const down = Math.abs(event.clientY - first.clientY);
    const hasBegun =
      event.pointerType === "touch" ? across > Math.max(SLACK, down) : across + down > SLACK;
    if (hasBegun && !drag.move) {
      tell(DRAG_BEGAN);
      drag.move = begin(drag.from, first.target);
    }
    drag.move?.(placeOf(event, surface));
  });
  for (const type of ["pointerup", "pointercancel"]) {
    addEventListener(type, () => {
      if (drag?.move && !drag.hasEnded) tell(DRAG_ENDED);
      if (drag) drag.hasEnded = true;
    });
  }
  // The click that ends a drag goes to whatever holds both of its ends, and means nothing.
  const swallow = (event) => {
    if (drag?.move && event.detail) event.stopImmediatePropagation();
    drag = null;
  };
  addEventListener("click", swallow, { capture: true });
  addEventListener(
    "pointerdown",
    () => {
      drag = null;
    },
    { capture: true },
  );
}
