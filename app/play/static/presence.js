// Who has left a room, and handing a seat on.

import { memory } from "./api.js";
import { button, html } from "./dom.js";
import { nameOf } from "./words.js";

/** Goes to the room's entrance, which offers its open seat. */
export function takeSeatButton(code) {
  const leave = () => {
    memory.leave(code);
    dispatchEvent(new HashChangeEvent("hashchange"));
  };
  return button("Take the open seat", leave, "main.take-seat");
}

/** A line for each seat that has nobody in it. */
export function absences({ seats, you, host }, code, send) {
  const line = ({ name }, seat) => {
    if (name === null) {
      return html("div", {}, `Seat ${seat + 1} is open to anyone with the code ${code}.`, you === null && takeSeatButton(code));
    }
    const vacate = (host || you !== null) && button("Open the seat", () => send({ type: "vacate", seat }), "vacate");
    return html("div", {}, html("span", {}, nameOf(seats, seat), " has left. The game waits."), vacate);
  };
  return seats.map((each, seat) => each.away && line(each, seat));
}
