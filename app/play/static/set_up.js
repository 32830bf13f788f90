// Setting a team up on the pitch. The server says whether the disks may stand where they are.

import { button, fill, html, svg } from "./dom.js";
import { along, clamp, length, minus, spotOf } from "./geometry.js";
import { grabbing } from "./grabbing.js";
import { steering } from "./steering.js";

const [STEP, FINE_STEP] = [2.5, 0.5]; // in cm

export function setUp(pitch, { disks, area: [left, bottom, right, top], presets }, { play, check, draft, readout }, signal) {
  const pieces = disks.map((disk) => pitch.pieces.get(disk.id) ?? pitch.add(disk));
  const spots = () => pieces.map(spotOf);
  const moved = []; // by id, so that of two disks that touch the intruder is marked
  const stand = (piece, [x, y]) => {
    if (moved.at(-1) !== piece.id) moved.push(piece.id);
    pitch.rest(Object.assign(piece, { x: clamp(x, left, right), y: clamp(y, bottom, top) }));
  };
  const settle = () => {
    const now = JSON.stringify(spots());
    buttons.forEach((each, index) => each.setAttribute("aria-pressed", JSON.stringify(presets[index].spots) === now));
    draft.set(spots());
    check({ spots: spots() });
  };
  const arrange = (wanted) => {
    pieces.forEach((piece, index) => stand(piece, wanted[index]));
    settle();
  };
  const confirm = () => play({ spots: spots() });
  const buttons = presets.map((preset) => button(preset.name, () => arrange(preset.spots), "preset"));
  const ready = button("Ready", confirm, "main.move.ready");
  const [objection, offer] = [html(".objection", { role: "alert" }), html("span")];

  function drag(hold, point) {
    hold.grip ??= minus(point, pitch.home(hold.piece));
    if (length(minus(point, hold.start)) > 0) stand(hold.piece, minus(point, hold.grip));
  }
  function steer(piece, arrow, fine) {
    stand(piece, along(spotOf(piece), pitch.onPitch(arrow), fine ? FINE_STEP : STEP));
    settle();
    return `Disk ${piece.number} at ${piece.x.toFixed(1)}, ${piece.y.toFixed(1)}`;
  }
  fill(pitch.overlay, svg("rect.guide", { x: left, y: -top, width: right - left, height: top - bottom }));
  arrange(draft.get() ?? presets[0].spots);
  grabbing(pitch, pieces, { drag, drop: settle, cancel: settle }, signal);
  steering(pitch, pieces, { steer, confirm, help: "Space: next disk. Arrows: move it. Enter: ready." }, readout, signal);
  return {
    note: objection,
    controls: [buttons, offer, ready],
    hint(hint) {
      fill(offer, hint.spots && button("As marked", () => arrange(hint.spots), "preset.hinted"));
    },
    object(found) {
      const marked = (found?.faults ?? []).map((ids) => moved.findLast((id) => ids.includes(id)));
      for (const piece of pieces) pitch.flag(piece, marked.includes(piece.id));
      fill(objection, found && `Not yet: ${found.text}.`);
      ready.disabled = Boolean(found);
    },
  };
}
