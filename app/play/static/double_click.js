// The second click of a double click would land on whatever the first one brought up.

const [WITHIN_MS, WITHIN_PX] = [500, 24];
const MOVES = ".legal, .move, .take-back, .bar .main, .review, .menu button";

export function ignoreDoubleClicks(element, signal) {
  let last = null;
  const stop = (event) => {
    event.preventDefault();
    event.stopPropagation();
  };
  const onClick = (event) => {
    if (!event.detail || !event.target.closest(MOVES)) return; // a key makes no `detail`
    const isNear = last && Math.hypot(event.clientX - last.clientX, event.clientY - last.clientY) < WITHIN_PX;
    if (isNear && event.timeStamp - last.timeStamp < WITHIN_MS) stop(event);
    else last = event;
  };
  element.addEventListener("click", onClick, { capture: true, signal });
  element.addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && stop(event), { capture: true, signal });
}
