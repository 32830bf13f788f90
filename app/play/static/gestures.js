// What a person does on the pitch, by pointer or by keys. Each returns its note and its controls.
// They only measure the gesture: the server decides what comes of it.

import { bounded } from "./bounds.js";
import { button, fill, html, svg } from "./dom.js";
import { along, clamp, degreesOf, heading, length, minus, spotOf, unit, withinTurn } from "./geometry.js";
import { grabbing } from "./grabbing.js";
import { at, ring } from "./pitch_art.js";
import { arcMarks, arrow, line } from "./pitch_marks.js";
import { setUp } from "./set_up.js";
import { steering } from "./steering.js";

const FULL_PULL = 30; // in cm
const SLACK = 2.5; // a shorter pull is no shot
const SWEET_SPOT = 0.4; // the share of a disk's radius that counts as its centre
const FAN = 14; // the radius of the directions in which a throw may go
const [TURN, FINE_TURN] = [3, 0.25]; // in degrees, for a key
const [POWER_STEP, FINE_POWER_STEP] = [5, 1]; // in per cent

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

function shot(pitch, gesture, { play, bounds, readout }, signal) {
  const [aiming, legal] = [svg("g"), bounded(bounds, play)];
  fill(pitch.overlay, bounds && arcMarks(spotOf(pitch.die), FAN, legal.arcsOf(pitch.die.id), true), aiming);
  const aim = (piece, move) => arrow(legal.allows(move) ? "aim" : "aim.refused", piece, move.direction, move.power);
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
      aim(piece, hold.move),
      line("band", struck, along(centre, way, -Math.min(length(pull), SLACK + FULL_PULL))),
      ring("struck", struck, 0.55),
      svg("g", { transform: at(...labelSpot(pitch.markings, centre, way)) }, label),
    );
  }

  function cancel({ piece }) {
    fill(aiming);
    pitch.rest(piece);
  }

  const drop = (hold) => (hold.move && legal.attempt(hold.move)) || cancel(hold);
  const pieces = gesture.pieces.map((id) => pitch.pieces.get(id));
  const keyed = { power: 50 };
  const keyedMove = (piece) => ({ piece: piece.id, direction: heading(keyed.degrees), power: keyed.power / 100, spin: strike ? strike.offset() : 0 });
  /** A disk that is newly picked aims at the die. */
  function steer(piece, [right, up], fine) {
    if (!right && !up) keyed.degrees = bounds ? legal.start(piece.id) : degreesOf(minus(spotOf(pitch.die), spotOf(piece)));
    keyed.degrees -= right * (fine ? FINE_TURN : TURN);
    keyed.power = clamp(keyed.power + up * (fine ? FINE_POWER_STEP : POWER_STEP), 1, 100);
    pitch.put(piece, ...spotOf(piece));
    fill(aiming, aim(piece, keyedMove(piece)));
    return `${nameOf(piece)}, aim ${degreesOf(heading(keyed.degrees)).toFixed(1)}°, power ${keyed.power}%`;
  }
  const confirm = (piece) => legal.attempt(keyedMove(piece));
  const help = "Space: next disk. ← →: aim. ↑ ↓: power. Enter: play.";
  steering(pitch, nearestFirst(pieces, pitch.die), { steer, confirm, leave: (piece) => cancel({ piece }), help }, readout, signal);
  grabbing(pitch, pieces, { drag, drop, cancel, anywhere: true }, signal);
  return { note: legal.note, controls: [strike && strike.element, zoomButton(pitch, signal)] };
}

function place(pitch, gesture, { play, bounds, readout }, signal) {
  const [centre, legal] = [spotOf(pitch.die), bounded(bounds, play)];
  const pieces = nearestFirst(gesture.pieces.map((id) => pitch.pieces.get(id)), pitch.die);
  const distanceOf = ({ id }) => gesture.distances[gesture.pieces.indexOf(id)];
  const showRing = (piece) => fill(pitch.overlay, arcMarks(centre, distanceOf(piece), legal.arcsOf(piece.id)));
  /** Returns the move that would leave the piece there. */
  function onRing(piece, direction) {
    const move = { piece: piece.id, direction };
    showRing(piece);
    pitch.put(piece, ...along(centre, direction, distanceOf(piece)));
    pitch.flag(piece, !legal.allows(move));
    return move;
  }
  function leave(piece) {
    pitch.rest(piece);
    pitch.flag(piece, false);
  }
  function drag(hold, point) {
    if (hold.direct && !hold.move && length(minus(point, hold.start)) < 1) return;
    const direction = unit(minus(point, centre));
    if (length(direction) > 0) hold.move = onRing(hold.piece, direction);
  }
  let degrees = legal.start(pieces[0].id);
  function steer(piece, [right, up], fine) {
    degrees = withinTurn(degrees - (right - up) * (fine ? TURN : 5 * TURN));
    onRing(piece, heading(degrees));
    return `${nameOf(piece)}, at ${degrees}° from the die`;
  }
  const confirm = (piece) => legal.attempt(onRing(piece, heading(degrees)));
  const help = "Space: next disk. Arrows: round the die. Enter: place it.";
  const cancel = (hold) => leave(hold.piece);
  const drop = (hold) => (hold.move && legal.attempt(hold.move)) || cancel(hold);
  showRing(pieces.find((piece) => piece.role !== "keeper") ?? pieces[0]);
  steering(pitch, pieces, { steer, confirm, leave, help }, readout, signal);
  grabbing(pitch, pieces, { drag, drop, cancel, anywhere: true }, signal);
  return { note: legal.note, controls: zoomButton(pitch, signal) };
}

export const GESTURES = { shot, place, set_up: setUp };
