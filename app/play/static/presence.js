// Who has left a room, and handing a seat on.

import { memory } from "./api.js";
import { button, html } from "./dom.js";
import { nameOf } from "./words.js";

/** The entrance offers whatever seat is open. */
export function goToEntrance(code) {
  memory.leave(code);
  dispatchEvent(new HashChangeEvent("hashchange"));
}

export const takeSeatButton = (code) => button("Take the open seat", () => goToEntrance(code), "main.take-seat");

/** A line for each seat that has nobody in it. Before the game, its notice shows the open ones. */
export function absences({ seats, status, you, host }, code, send) {
  const hasBegun = ["playing", "over", "failed"].includes(status);
  const line = ({ name, has_arrived: hasArrived }, seat) => {
    if (name === null) {
      return hasBegun && html("div", {}, `Seat ${seat + 1} is open to anyone with the code ${code}.`, you === null && takeSeatButton(code));
    }
    const vacate = (host || you !== null) && button("Open the seat", () => send({ type: "vacate", seat }), "vacate");
    const words = [hasArrived ? " has left." : " is on the way.", status === "playing" && " The game waits."];
    return html("div", {}, html("span", {}, nameOf(seats, seat), words), vacate);
  };
  return seats.map((each, seat) => each.away && line(each, seat));
}
