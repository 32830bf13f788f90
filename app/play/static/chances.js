// A replay's chart of each seat's chance of winning, and its costliest decisions.

import { post } from "./api.js";
import { button, fill, html, svg } from "./dom.js";
import { named, nameOf, percent } from "./words.js";

const DASHES = ["", "6 3"]; // partners share a colour

export class ChanceChart {
  /** `go(step)` shows a moment of the replay. */
  constructor({ seats, steps }, go) {
    Object.assign(this, { seats, steps, go, reviews: [], shown: null });
    this.cursor = html(".cursor");
    this.plot = html(".plot", { onclick: (event) => this.onClick(event) });
    this.note = html(".muted", {}, "Working out the chances…");
    this.element = html(".chances", {}, html(".scale", {}, ["100%", "Wins", "0%"].map((text) => html("span", {}, text))), this.plot);
    this.list = html(".mistakes");
  }

  /** One seat after another, as each takes some seconds. */
  async load(key, signal) {
    this.draw();
    try {
      for (const seat of this.seats.keys()) {
        this.reviews.push(await post(`replays/${key}/review`, { seat }));
        if (signal.aborted) return;
        this.draw();
      }
      fill(this.note, "Each line is a seat's chance, from what it could see, to about ±9 points.");
    } catch (failure) {
      fill(this.note, `No chances: ${failure.message}.`);
    }
    this.element.dataset.done = "";
  }

  onClick({ clientX, target }) {
    const { left, width } = this.plot.getBoundingClientRect();
    if (!target.closest("button")) this.go(Math.round(((clientX - left) / width) * this.steps));
  }

  /** With a `seat`, only what concerns that one. */
  show(step, seat) {
    this.cursor.style.setProperty("--x", step / this.steps);
    if (seat === this.shown) return;
    this.shown = seat;
    this.draw();
  }

  draw() {
    const { seats, steps } = this;
    const reviews = this.reviews.filter(({ seat }) => this.shown === null || seat === this.shown);
    const curve = ({ seat, line }) => {
      const alike = seats.slice(0, seat).filter(({ colour }) => colour === seats[seat].colour).length;
      const points = line.map(([step, chance]) => `${step},${1 - chance}`).join(" ");
      return svg("polyline", { points, "--seat": seats[seat].colour, "stroke-dasharray": DASHES[alike] });
    };
    const mistakes = reviews.flatMap(({ seat, line, mistakes }) => mistakes.map((mistake) => ({ ...mistake, seat, line })));
    const words = ({ played, better, cost }) => `${played || "This move"}. ${better} would have won ${percent(cost)} more of the games.`;
    const mark = (mistake) => {
      const { seat, step, line } = mistake;
      const [, chance] = line.findLast(([at]) => at <= step) ?? line[0];
      const place = { "--x": step / steps, "--y": 1 - chance, "--seat": seats[seat].colour };
      return html("button.mistake", { type: "button", ...place, "aria-label": `A costly decision of ${seats[seat].name}`, onclick: () => this.go(step) });
    };
    const entry = (mistake) => button([nameOf(seats, mistake.seat), ": ", named(seats, words(mistake))], () => this.go(mistake.step), "quiet");
    const lines = svg("svg", { viewBox: `0 0 ${steps} 1`, preserveAspectRatio: "none", role: "img", "aria-label": "Chances of winning" }, reviews.map(curve));
    fill(this.plot, lines, this.cursor, mistakes.map(mark));
    const none = reviews.length > 0 && !mistakes.length && html(".muted", {}, "None was clearly worse than another move.");
    fill(this.list, html("h2", {}, "Costliest decisions"), mistakes.map(entry), none, this.note);
    this.mistakeAt = (step) => mistakes.filter((mistake) => mistake.step === step).map((one) => [nameOf(seats, one.seat), " next: ", named(seats, words(one))]);
  }
}
