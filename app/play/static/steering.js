// Playing on the pitch by keyboard.

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

/**
 * Space picks the next of `pieces`, and Enter calls `confirm(piece)`. `steer(piece, arrow, fine)` gets
 * the arrow as [right, up], which is [0, 0] for a piece that is newly picked, and returns words for it.
 */
export function steering(pitch, pieces, { steer, confirm, leave, help }, readout, signal) {
  const { element } = pitch;
  let index = null;
  const show = (arrow, fine) => {
    pieces.forEach((piece, at) => piece.element.classList.toggle("chosen", at === index));
    readout.textContent = `${steer(pieces[index], arrow, fine)}. ${help}`;
  };
  const onKey = (event) => {
    const { key, shiftKey } = event;
    if (!(key in ARROWS || key === " " || key === "Enter") || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    if (index === null) {
      index = 0;
      show([0, 0]);
    } else if (key === " ") {
      leave?.(pieces[index]);
      index = (index + (shiftKey ? pieces.length - 1 : 1)) % pieces.length;
      show([0, 0]);
    } else if (key === "Enter") confirm(pieces[index]);
    else show(ARROWS[key], shiftKey);
  };
  const onPointer = () => {
    if (index !== null) leave?.(pieces[index]);
    index = null;
    readout.textContent = "";
  };
  element.tabIndex = 0;
  element.setAttribute("role", "application");
  element.addEventListener("keydown", onKey, { signal });
  element.addEventListener("pointerdown", onPointer, { signal });
  element.addEventListener("focus", () => element.matches(":focus-visible") && index === null && (readout.textContent = help), { signal });
  signal.addEventListener("abort", () => {
    element.removeAttribute("tabindex");
    element.setAttribute("role", "img");
  });
}
