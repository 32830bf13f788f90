// What is drawn over the pitch: an aim, a whole move, and the bearings that the rules allow.

import { svg } from "./dom.js";
import { along, degreesOf, heading, spotOf } from "./geometry.js";
import { at, ring } from "./pitch_art.js";

const SIGHT_LINE = 70; // in cm
const USUAL_RADIUS = 2.25; // of a disk that is not set up yet

export const line = (kind, [x1, y1], [x2, y2]) => svg(`line.${kind}`, { x1, y1: -y1, x2, y2: -y2 });

export function arrow(kind, piece, way, power) {
  const centre = spotOf(piece);
  const tip = along(centre, way, piece.radius + 3 + 26 * power);
  return svg(
    `g.${kind}`,
    { "--power": power },
    line("sight", centre, along(centre, way, SIGHT_LINE)),
    line("shaft", along(centre, way, piece.radius + 0.6), tip),
    svg("path.head", { d: "M2 0l-2.6 1.5v-3z", transform: `${at(...tip)} rotate(${-degreesOf(way)})` }),
  );
}

/** A move as the server explains it. `turn` is -1 for one of the team that attacks the other way. */
export function moveMarks(pieces, { piece, direction, power, spots = [], kind }, turn) {
  const turned = (point) => along([0, 0], point, turn);
  const moved = spots.length < 2 && pieces.get(piece);
  return svg(
    `g.marked.${kind}`,
    {},
    moved && ring("mark", spotOf(moved), moved.radius + 1),
    direction && arrow("flick", moved, turned(direction), power),
    spots.map((spot, index) => ring("mark", turned(spot), (pieces.get(piece + index)?.radius ?? USUAL_RADIUS) + 0.6)),
  );
}

/** `arcs` are pairs of angles. A `fan` is filled from the centre. */
export function arcMarks(centre, radius, arcs, fan) {
  const point = (degrees) => along([0, 0], heading(-degrees), radius).join(" ");
  const arc = ([from, to]) => {
    const curve = [(from + to) / 2, to].map((end) => `A${radius} ${radius} 0 0 0 ${point(end)}`).join("");
    return svg(fan ? "path.guide" : "path.allowed", { d: fan ? `M0 0L${point(from)}${curve}z` : `M${point(from)}${curve}` });
  };
  return svg("g", { transform: at(...centre) }, !fan && ring("forbidden", [0, 0], radius), arcs.map(arc));
}
