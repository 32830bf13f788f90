// The pitch and its pieces as SVG, in cm. SVG's y runs down, so every y is negated here.

import { svg } from "./dom.js";

export const MARGIN = { x: 9, y: 7.5 };
const STRIPES = 16;
// Decoration, in a real pitch's proportions.
const [GOAL_DEPTH, CIRCLE, PENALTY_SPOT, CORNER, MESH] = [7, 14, 17, 2.6, 1.25];
const DIE_ENLARGED = 1.7; // at its true size the die is hard to find

export const at = (x, y) => `translate(${x} ${-y})`;
export const ring = (kind, [x, y], r) => svg(`circle.${kind}`, { cx: x, cy: -y, r });

function goalEnd({ half_length: end, half_width: side, half_goal: goal, small_area: small, penalty_area: [depth, width] }) {
  const reach = Math.sqrt(CIRCLE ** 2 - (depth - PENALTY_SPOT) ** 2);
  const count = (length) => Array.from({ length: Math.floor(length / MESH) }, (_, index) => (index + 1) * MESH);
  const net = [...count(2 * goal).map((y) => `M${end} ${y - goal}h${GOAL_DEPTH}`), ...count(GOAL_DEPTH).map((x) => `M${end + x} ${-goal}v${2 * goal}`)];
  const lines = [
    `M${end} ${-width / 2}h${-depth}v${width}h${depth}`,
    `M${end} ${-goal}h${-small}v${2 * goal}h${small}`,
    `M${end - depth} ${-reach}a${CIRCLE} ${CIRCLE} 0 0 0 0 ${2 * reach}`,
    `M${end - CORNER} ${-side}a${CORNER} ${CORNER} 0 0 0 ${CORNER} ${CORNER}`,
    `M${end - CORNER} ${side}a${CORNER} ${CORNER} 0 0 1 ${CORNER} ${-CORNER}`,
  ];
  return [
    svg("path.goal-frame", { d: `M${end} ${-goal}h${GOAL_DEPTH}v${2 * goal}h${-GOAL_DEPTH}` }),
    svg("path.net", { d: net.join("") }),
    svg("path.chalk", { d: lines.join("") }),
    svg("circle.spot", { cx: end - PENALTY_SPOT, r: 0.45 }),
    [-1, 1].map((way) => svg("circle.spot", { cx: end, cy: way * (goal + 0.3), r: 0.6 })),
  ];
}

export function grass(markings) {
  const { half_length: x, half_width: y } = markings;
  const width = (2 * x) / STRIPES;
  const stripe = (_, index) => svg(`rect.${index % 2 ? "mown" : "turf"}`, { x: index * width - x, y: -y, width: width + 0.05, height: 2 * y });
  return [
    svg("rect.surround", { x: -x - MARGIN.x + 0.6, y: -y - MARGIN.y + 0.6, width: 2 * (x + MARGIN.x - 0.6), height: 2 * (y + MARGIN.y - 0.6), rx: 3 }),
    Array.from({ length: STRIPES }, stripe),
    svg("path.chalk", { d: `M${-x} ${-y}H${x}V${y}H${-x}zM0 ${-y}V${y}` }),
    svg("circle.chalk", { r: CIRCLE }),
    svg("circle.spot", { r: 0.45 }),
    svg("g", {}, goalEnd(markings)),
    svg("g", { transform: "scale(-1 1)" }, goalEnd(markings)),
  ];
}

function die(radius) {
  const half = radius * DIE_ENLARGED;
  const pips = [-1, 0, 1].map((pip) => svg("circle.pip", { cx: (pip * half) / 2, cy: (pip * half) / 2, r: half / 5 }));
  const cube = svg("rect.cube", { x: -half, y: -half, width: 2 * half, height: 2 * half, rx: half / 3 });
  return [svg("circle.glow", { r: half + 1.3 }), svg("g.turning", {}, cube, pips)];
}

function disk({ radius, number, role }) {
  const height = role === "defender" ? 0.8 : 0.35;
  return [
    svg("circle.halo", { r: radius + 0.8 }),
    svg("circle.shade", { cx: height, cy: height, r: radius }),
    svg("circle.rim", { r: radius }),
    svg("circle.top", { r: radius * 0.78 }),
    svg("g.turning", {}, svg("circle.notch", { cx: radius * 0.89, r: 0.2 })),
    svg("text.upright", { "font-size": radius * 1.05 }, String(number)),
    svg("g.cross", { transform: at(radius, radius) }, svg("circle", { r: 1.5 }), svg("path", { d: "M-.7-.7l1.4 1.4m0-1.4l-1.4 1.4" })),
  ];
}

export function pieceElement(piece, colour) {
  const settings = { "--seat": colour, "data-piece": piece.id, transform: at(piece.x, piece.y) };
  return svg(`g.piece.${piece.role}`, settings, piece.role === "die" ? die(piece.radius) : disk(piece));
}

export function barrierElement({ x, radius }, colour) {
  return svg("circle.barrier", { "--seat": colour, cx: x, r: radius - 0.25 });
}
