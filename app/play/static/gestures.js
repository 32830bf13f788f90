// What a person does on the pitch, by pointer or by keys. Each returns its controls and shows a hint.
// They only measure the gesture: the server decides what comes of it.

import { button, fill, html, svg } from "./dom.js";
import { along, clamp, grabbing, length, minus, unit } from "./grabbing.js";
import { at, ring } from "./pitch_art.js";
import { setUp } from "./set_up.js";
import { steering } from "./steering.js";

const FULL_PULL = 30; // in cm
const SLACK = 2.5; // a shorter pull is no shot
const SWEET_SPOT = 0.4; // the share of a disk's radius that counts as its centre
const SIGHT_LINE = 70;
const [TURN, FINE_TURN] = [3, 0.25]; // in degrees, for a key
const [POWER_STEP, FINE_POWER_STEP] = [5, 1]; // in per cent

const line = (kind, [x1, y1], [x2, y2]) => svg(`line.${kind}`, { x1, y1: -y1, x2, y2: -y2 });

function arrow(kind, piece, way, power) {
  const centre = [piece.x, piece.y];
  const tip = along(centre, way, piece.radius + 3 + 26 * power);
  const turn = (-Math.atan2(way[1], way[0]) * 180) / Math.PI;
  return svg(
    `g.${kind}`,
    { "--power": power },
    line("sight", centre, along(centre, way, SIGHT_LINE)),
    line("shaft", along(centre, way, piece.radius + 0.6), tip),
    svg("path.head", { d: "M2 0l-2.6 1.5v-3z", transform: `${at(...tip)} rotate(${turn})` }),
  );
}

/** Beside the pull. Where that is off the pitch, beside the arrow, so as not to cover the die. */
function labelSpot({ half_length: x, half_width: y }, centre, way) {
  const beside = (ahead, left) => along(along(centre, way, ahead), [-way[1], way[0]], left);
  const spots = [beside(-5, 9), beside(-5, -9), beside(18, 9), beside(18, -9)];
  const onPitch = spots.find((spot) => Math.abs(spot[0]) <= x && Math.abs(spot[1]) <= y);
  return onPitch ?? [clamp(spots[0][0], -x, x), clamp(spots[0][1], -y, y)];
}

function strikeControl() {
  const words = html("output", {}, "centre");
  const oninput = () => {
    const share = slider.valueAsNumber;
    words.textContent = share ? `${Math.abs(share)}% ${share > 0 ? "right" : "left"}` : "centre";
  };
  const slider = html("input", { type: "range", name: "strike", min: -100, max: 100, step: 10, value: 0, oninput });
  const element = html("label.strike", { title: "Strike off centre for spin" }, html("span", {}, "Strike ", words), slider);
  return { element, offset: () => slider.valueAsNumber / 100 };
}

const heading = (degrees) => [Math.cos((degrees * Math.PI) / 180), Math.sin((degrees * Math.PI) / 180)];
const degreesOf = ([x, y]) => (Math.atan2(y, x) * 180) / Math.PI;
const spotOf = (piece) => [piece.x, piece.y];
const nameOf = (piece) => (piece.number ? `Disk ${piece.number}` : "The die");
const nearestFirst = (pieces, die) => pieces.toSorted((a, b) => length(minus(spotOf(a), spotOf(die))) - length(minus(spotOf(b), spotOf(die))));

/** For a phone, on which a disk is smaller than a finger. */
function zoomButton(pitch, signal) {
  const toggle = () => {
    pitch.zoomTo(pitch.closeUp ? null : spotOf(pitch.die));
    zoom.setAttribute("aria-pressed", Boolean(pitch.closeUp));
  };
  const zoom = button("Zoom", toggle, "quiet.zoom", { "aria-pressed": "false" });
  signal.addEventListener("abort", () => pitch.zoomTo(null));
  return zoom;
}

function shot(pitch, gesture, { play, readout }, signal) {
  const [marks, aiming] = [svg("g"), svg("g")];
  fill(pitch.overlay, marks, aiming);
  const strike = gesture.spin && strikeControl();

  /** How far right of centre the disk is struck, from -1 to 1: by the slider, or by the press. */
  function offCentre({ piece, start, direct, precise }, way) {
    if (!strike) return 0;
    if (strike.offset() || !direct || !precise) return strike.offset();
    const [x, y] = minus(start, pitch.home(piece));
    const right = clamp((x * way[1] - y * way[0]) / piece.radius, -1, 1);
    return (Math.sign(right) * Math.max(Math.abs(right) - SWEET_SPOT, 0)) / (1 - SWEET_SPOT);
  }

  function drag(hold, point) {
    const { piece } = hold;
    const pull = minus(hold.direct ? pitch.home(piece) : hold.start, point);
    const power = Math.round(100 * clamp((length(pull) - SLACK) / FULL_PULL, 0, 1)) / 100;
    const pulled = power > 0 && length(minus(point, hold.start)) > 1;
    const [way, centre] = [unit(pull), [piece.x, piece.y]];
    const spin = offCentre(hold, way);
    hold.move = pulled && { piece: piece.id, direction: way, power, spin };
    if (!pulled) return cancel(hold);
    pitch.put(piece, ...centre);
    const struck = along(along(centre, way, -piece.radius * Math.sqrt(1 - 0.64 * spin ** 2)), [way[1], -way[0]], 0.8 * spin * piece.radius);
    const spun = Math.abs(spin) >= 0.05 ? ` · spin ${Math.round(100 * Math.abs(spin))}%` : "";
    const label = svg("text.upright.power", {}, `${Math.round(100 * power)}%${spun}`);
    fill(
      aiming,
      arrow("aim", piece, way, power),
      line("band", struck, along(centre, way, -Math.min(length(pull), SLACK + FULL_PULL))),
      ring("struck", struck, 0.55),
      svg("g", { transform: at(...labelSpot(pitch.markings, centre, way)) }, label),
    );
  }

  function cancel({ piece }) {
    fill(aiming);
    pitch.rest(piece);
  }

  const drop = (hold) => (hold.move ? play(hold.move) : cancel(hold));
  const pieces = gesture.pieces.map((id) => pitch.pieces.get(id));
  const keyed = { power: 50 };
  /** A disk that is newly picked aims at the die. */
  function steer(piece, [right, up], fine) {
    if (!right && !up) keyed.degrees = degreesOf(minus(spotOf(pitch.die), spotOf(piece)));
    keyed.degrees -= right * (fine ? FINE_TURN : TURN);
    keyed.power = clamp(keyed.power + up * (fine ? FINE_POWER_STEP : POWER_STEP), 1, 100);
    pitch.put(piece, ...spotOf(piece));
    fill(aiming, arrow("aim", piece, heading(keyed.degrees), keyed.power / 100));
    return `${nameOf(piece)}, aim ${keyed.degrees.toFixed(1)}°, power ${keyed.power}%`;
  }
  const confirm = (piece) => play({ piece: piece.id, direction: heading(keyed.degrees), power: keyed.power / 100, spin: strike ? strike.offset() : 0 });
  const help = "Space: next disk. ← →: aim. ↑ ↓: power. Enter: play.";
  steering(pitch, nearestFirst(pieces, pitch.die), { steer, confirm, leave: (piece) => cancel({ piece }), help }, readout, signal);
  grabbing(pitch, pieces, { drag, drop, cancel, anywhere: true }, signal);
  return {
    controls: [strike && strike.element, zoomButton(pitch, signal)],
    hint({ piece, direction, power }) {
      const shown = pitch.pieces.get(piece);
      fill(marks, shown && [arrow("advice", shown, direction, power), ring("mark", [shown.x, shown.y], shown.radius + 1)]);
    },
  };
}

function place(pitch, gesture, { play, readout }, signal) {
  const [centre, marks] = [spotOf(pitch.die), svg("g")];
  const pieces = gesture.pieces.map((id) => pitch.pieces.get(id));
  fill(pitch.overlay, ring("guide", centre, gesture.distances[0]), marks);
  function drag(hold, point) {
    if (hold.direct && !hold.move && length(minus(point, hold.start)) < 1) return;
    const direction = unit(minus(point, centre));
    hold.move = length(direction) > 0 && { piece: hold.piece.id, direction };
    onRing(hold.piece, direction);
  }
  const onRing = (piece, direction) => pitch.put(piece, ...along(centre, direction, gesture.distances[pieces.indexOf(piece)]));
  let degrees = 180;
  function steer(piece, [right, up], fine) {
    degrees -= (right - up) * (fine ? TURN : 5 * TURN);
    onRing(piece, heading(degrees));
    return `${nameOf(piece)}, at ${(degrees + 360 * 100) % 360}° from the die`;
  }
  const confirm = (piece) => play({ piece: piece.id, direction: heading(degrees) });
  const help = "Space: next disk. Arrows: round the die. Enter: place it.";
  steering(pitch, nearestFirst(pieces, pitch.die), { steer, confirm, leave: (piece) => pitch.rest(piece), help }, readout, signal);
  const cancel = (hold) => pitch.rest(hold.piece);
  const drop = (hold) => (hold.move ? play(hold.move) : cancel(hold));
  grabbing(pitch, pieces, { drag, drop, cancel, anywhere: true }, signal);
  return {
    controls: zoomButton(pitch, signal),
    hint: ({ spots = [] }) => fill(marks, spots.map((spot) => ring("mark", spot, pieces[0].radius))),
  };
}

export const GESTURES = { shot, place, set_up: setUp };
