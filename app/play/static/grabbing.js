// Taking hold of a piece with a mouse or a finger.

import { fill } from "./dom.js";
import { length, minus } from "./geometry.js";

const REACH = { mouse: 1.5, touch: 5, pen: 3 }; // in cm past a piece's rim

/**
 * Calls `drag(hold, point)` while one of `pieces` is held, and `drop(hold)` when it is let go.
 * With `anywhere`, a press on open grass holds the piece touched last, which leaves room to pull
 * near an edge.
 */
export function grabbing(pitch, pieces, { drag, drop, cancel, anywhere }, signal) {
  const listen = (target, type, handler) => target.addEventListener(type, handler, { signal });
  let hold = null;
  let selected = null;
  const select = (piece) => {
    selected = anywhere ? piece : null;
    for (const each of pieces) each.element.classList.toggle("chosen", each === selected);
  };
  const letGo = (finish) => {
    const held = hold;
    hold = null;
    if (held) finish?.(held);
  };
  for (const piece of pieces) piece.element.classList.add("movable");
  if (pieces.length === 1) select(pieces[0]);

  listen(pitch.element, "pointerdown", (event) => {
    if (hold || event.button !== 0) return letGo(cancel);
    const start = pitch.locate(event);
    const gap = (piece) => length(minus(start, pitch.home(piece))) - piece.radius;
    const nearest = pieces.reduce((best, piece) => (gap(piece) < gap(best) ? piece : best));
    const direct = gap(nearest) <= (REACH[event.pointerType] ?? REACH.mouse);
    if (!direct && !selected) return;
    hold = { piece: direct ? nearest : selected, start, direct, pointer: event.pointerId, precise: event.pointerType === "mouse" };
    select(hold.piece);
    pitch.element.setPointerCapture(event.pointerId);
    event.preventDefault();
    drag(hold, start);
  });
  const own = (event) => hold?.pointer === event.pointerId;
  listen(pitch.element, "pointermove", (event) => own(event) && drag(hold, pitch.locate(event)));
  listen(pitch.element, "pointerup", (event) => own(event) && letGo(drop));
  listen(pitch.element, "pointercancel", () => letGo(cancel));
  listen(window, "keydown", (event) => event.key === "Escape" && letGo(cancel));
  signal.addEventListener("abort", () => {
    letGo(cancel);
    fill(pitch.overlay);
    for (const piece of pieces) piece.element.classList.remove("movable");
  });
}
