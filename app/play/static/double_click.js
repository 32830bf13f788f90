// The second click of a double click would land on whatever the first one brought up.

const [WITHIN_MS, WITHIN_PX] = [500, 24];
const MOVES = ".legal, .move, .take-back, .bar .main, .review, .menu button";

export function ignoreDoubleClicks(element, signal) {
  let last = null;
  const stop = (event) => {
    event.preventDefault();
    event.stopPropagation();
  };
  const isSecond = ({ clientX, clientY, timeStamp }) =>
    last && timeStamp - last.timeStamp < WITHIN_MS && Math.hypot(clientX - last.clientX, clientY - last.clientY) < WITHIN_PX;
  const onClick = (event) => {
    if (!event.detail) return; // a key makes none
    if (isSecond(event)) stop(event);
    else if (event.target.closest(MOVES)) last = event;
  };
  // The press alone would select text or move a slider.
  element.addEventListener("mousedown", (event) => isSecond(event) && stop(event), { capture: true, signal });
  element.addEventListener("click", onClick, { capture: true, signal });
  element.addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && stop(event), { capture: true, signal });
}
