// The three things that a person does on the pitch. Each returns its controls and shows a hint.
// They only measure the gesture: the server decides what comes of it.

import { button, fill, html, svg } from "./dom.js";
import { along, clamp, grabbing, length, minus, unit } from "./grabbing.js";
import { at } from "./pitch_art.js";

const FULL_PULL = 30; // in cm
const SLACK = 2.5; // a shorter pull is no shot
const SWEET_SPOT = 0.4; // the share of a disk's radius that counts as its centre
const SIGHT_LINE = 70;

const line = (kind, [x1, y1], [x2, y2]) => svg(`line.${kind}`, { x1, y1: -y1, x2, y2: -y2 });
const ring = (kind, [x, y], r) => svg(`circle.${kind}`, { cx: x, cy: -y, r });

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

function shot(pitch, gesture, play, signal) {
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
  grabbing(pitch, pieces, { drag, drop, cancel, anywhere: true }, signal);
  return {
    controls: strike && strike.element,
    hint({ piece, direction, power }) {
      const shown = pitch.pieces.get(piece);
      fill(marks, shown && [arrow("advice", shown, direction, power), ring("mark", [shown.x, shown.y], shown.radius + 1)]);
    },
  };
}

function place(pitch, gesture, play, signal) {
  const die = [...pitch.pieces.values()].find((piece) => piece.role === "die");
  const [centre, marks] = [[die.x, die.y], svg("g")];
  const pieces = gesture.pieces.map((id) => pitch.pieces.get(id));
  fill(pitch.overlay, ring("guide", centre, gesture.distances[0]), marks);
  function drag(hold, point) {
    if (hold.direct && !hold.move && length(minus(point, hold.start)) < 1) return;
    const direction = unit(minus(point, centre));
    hold.move = length(direction) > 0 && { piece: hold.piece.id, direction };
    pitch.put(hold.piece, ...along(centre, direction, gesture.distances[pieces.indexOf(hold.piece)]));
  }
  const cancel = (hold) => pitch.rest(hold.piece);
  const drop = (hold) => (hold.move ? play(hold.move) : cancel(hold));
  grabbing(pitch, pieces, { drag, drop, cancel, anywhere: true }, signal);
  return { hint: ({ spots = [] }) => fill(marks, spots.map((spot) => ring("mark", spot, pieces[0].radius))) };
}

function set_up(pitch, { disks, area: [left, bottom, right, top], presets }, play, signal) {
  const pieces = disks.map((disk) => pitch.pieces.get(disk.id) ?? pitch.add(disk));
  const stand = (piece, [x, y]) => pitch.rest(Object.assign(piece, { x, y }));
  const arrange = (spots, preset) => {
    pieces.forEach((piece, index) => stand(piece, spots[index]));
    buttons.forEach((each, index) => each.setAttribute("aria-pressed", presets[index] === preset));
  };
  const buttons = presets.map((preset) => button(preset.name, () => arrange(preset.spots, preset), "preset"));
  const spots = () => pieces.map((piece) => [piece.x, piece.y]);
  function drag(hold, point) {
    hold.grip ??= minus(point, pitch.home(hold.piece));
    if (length(minus(point, hold.start)) === 0) return;
    const [x, y] = minus(point, hold.grip);
    stand(hold.piece, [clamp(x, left, right), clamp(y, bottom, top)]);
    arrange(spots());
  }
  fill(pitch.overlay, svg("rect.guide", { x: left, y: -top, width: right - left, height: top - bottom }));
  arrange(presets[0].spots, presets[0]);
  grabbing(pitch, pieces, { drag }, signal);
  return {
    controls: [buttons, button("Ready", () => play({ spots: spots() }), "main.move.ready")],
    hint: (hint) => hint.spots && arrange(hint.spots),
  };
}

export const GESTURES = { shot, place, set_up };
