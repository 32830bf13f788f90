// The bearings on which the server says that each piece may go. Any other is refused, with its reason.

import { fill, html } from "./dom.js";
import { degreesOf, withinTurn } from "./geometry.js";

const ANYWHERE = [[0, 360]];

export function bounded(bounds, play) {
  const arcsOf = (id) => bounds?.arcs[id] ?? ANYWHERE;
  const allows = ({ piece, direction }) => arcsOf(piece).some(([from, to]) => withinTurn(degreesOf(direction) - from) <= to - from);
  const note = html(".objection", { role: "alert" });
  return {
    arcsOf,
    allows,
    note,
    /** A legal bearing for the keys to start from. */
    start(id) {
      const [from, to] = arcsOf(id)[0] ?? ANYWHERE[0];
      return Math.round((from + to) / 2);
    },
    /** Returns whether the move was played. */
    attempt(move) {
      if (allows(move)) play(move);
      else fill(note, `Not there: ${bounds.reason}.`);
      return allows(move);
    },
  };
}
