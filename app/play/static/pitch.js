// The flicking table: where its pieces stand, and how they move along the engine's paths.

import { fill, svg } from "./dom.js";
import { clamp } from "./geometry.js";
import { at, barrierElement, grass, MARGIN, pieceElement } from "./pitch_art.js";
import { moveMarks } from "./pitch_marks.js";

const ZOOM = 2;

export class Pitch {
  constructor(seats) {
    this.seats = seats;
    [this.ground, this.layer, this.marks, this.overlay] = [svg("g"), svg("g"), svg("g.overlay"), svg("g.overlay")];
    this.world = svg("g", {}, this.ground, this.layer, this.marks, this.overlay);
    this.element = svg("svg.pitch", { role: "img", "aria-label": "The pitch" }, this.world);
    new ResizeObserver(() => this.fit()).observe(this.element);
  }

  /** On a tall screen the pitch stands upright, and the viewer attacks upward. */
  fit() {
    const { width, height } = this.element.getBoundingClientRect();
    const upright = height > width;
    const half = [this.markings.half_length + MARGIN.x, this.markings.half_width + MARGIN.y];
    const scale = this.closeUp ? ZOOM : 1;
    const [ahead, left] = half.map((edge, axis) => clamp(this.closeUp?.[axis] ?? 0, edge / scale - edge, edge - edge / scale));
    const [x, y] = (upright ? half.reverse() : half).map((edge) => edge / scale);
    const [midX, midY] = upright ? [-left, -ahead] : [ahead, -left];
    this.element.setAttribute("viewBox", `${midX - x} ${midY - y} ${2 * x} ${2 * y}`);
    this.element.classList.toggle("tall", upright);
    this.world.setAttribute("transform", `rotate(${upright ? -90 : 0})`);
  }

  /** Enlarges the pitch round a spot; with none, shows all of it again. */
  zoomTo(spot) {
    this.closeUp = spot;
    this.fit();
  }

  /** A direction on the screen, [right, up], as one on the pitch. */
  onPitch([right, up]) {
    return this.element.classList.contains("tall") ? [up, -right] : [right, up];
  }

  get die() {
    return [...this.pieces.values()].find((piece) => piece.role === "die");
  }

  draw({ markings, pieces, barriers = [], chosen, viewer }) {
    this.viewer = viewer ?? 0;
    if (!this.markings) {
      this.markings = markings;
      fill(this.ground, grass(markings));
      this.fit();
    }
    this.motion = null;
    this.pieces = new Map();
    fill(this.layer);
    fill(this.marks);
    const guards = new Map(barriers.map((barrier) => [barrier.keeper, barrier]));
    for (const piece of pieces.toSorted((a, b) => (a.role === "die") - (b.role === "die"))) {
      this.add(piece, guards.get(piece.id)).element.classList.toggle("chosen", piece.id === chosen);
    }
  }

  /** Draws whole moves of one seat, each in the style of its `kind`. */
  mark(moves, seat = this.viewer) {
    fill(this.marks, moves.map((move) => moveMarks(this.pieces, move, seat === this.viewer ? 1 : -1)));
  }

  add(piece, guard) {
    const colour = this.seats[piece.seat]?.colour;
    const shown = { ...piece, element: pieceElement(piece, colour), guard };
    shown.barrier = guard && barrierElement(guard, colour);
    if (guard) this.layer.prepend(shown.barrier);
    this.layer.append(shown.element);
    this.pieces.set(piece.id, shown);
    this.rest(shown);
    return shown;
  }

  /** Where a piece is drawn at rest. A keeper in goal stands in its barrier, not at `x`. */
  home(piece) {
    return piece.guard ? [piece.guard.x, 0] : [piece.x, piece.y];
  }

  /** Shows whether the rules let a piece stand where it is. One that may not is drawn on top. */
  flag(piece, isMisplaced) {
    piece.element.classList.toggle("misplaced", isMisplaced);
    if (isMisplaced) this.layer.append(piece.element);
  }

  rest(piece) {
    this.put(piece, ...this.home(piece));
    piece.barrier?.classList.remove("lifted");
  }

  put(piece, x, y, height = 0, angle = 0) {
    piece.barrier?.classList.add("lifted");
    piece.element.setAttribute("transform", `${at(x, y)} scale(${1 + Math.min(height, 12) / 10})`);
    piece.element.querySelector(".turning").setAttribute("transform", `rotate(${(-angle * 180) / Math.PI})`);
  }

  /** `paths` has evenly timed poses for each piece that moves. Resolves when they rest. */
  move({ seconds, paths }) {
    const motion = (this.motion = { start: performance.now() });
    return new Promise((done) => {
      const frame = () => {
        if (this.motion !== motion) return done();
        const share = Math.min((performance.now() - motion.start) / (1000 * seconds || 1), 1);
        for (const [id, poses] of Object.entries(paths)) {
          const place = share * (poses.length - 1);
          const [from, to] = [poses[Math.floor(place)], poses[Math.ceil(place)]];
          const piece = this.pieces.get(Number(id));
          if (piece) this.put(piece, ...from.map((value, axis) => value + (to[axis] - value) * (place % 1)));
        }
        if (share < 1) requestAnimationFrame(frame);
        else done();
      };
      frame();
    });
  }

  /** A pointer's place on the pitch, in cm. */
  locate({ clientX, clientY }) {
    const point = new DOMPoint(clientX, clientY).matrixTransform(this.world.getScreenCTM().inverse());
    return [point.x, -point.y];
  }
}
