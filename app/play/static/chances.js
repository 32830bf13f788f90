// A replay's chart of each seat's chance of winning, and its costliest decisions.

import { post } from "./api.js";
import { button, fill, html, svg, withScrollCue } from "./dom.js";
import { named, nameOf, percent } from "./words.js";

const DASHES = ["", "6 3"]; // partners share a colour

const inWords = ({ played, better, cost }) => `${played.text}. Better: ${better.text}, which would have won ${percent(cost)} more of the games.`;

/** For a seat with no mistake: how much was looked at. */
function allClear({ moves, compared }) {
  if (!moves) return "no move was made.";
  if (!compared) return "no move looked doubtful to the network, so none was played out.";
  return `${compared} of ${moves} moves were played out against the network's, and none was clearly worse.`;
}

export class ChanceChart {
  /** `go(step)` shows a moment of the replay. */
  constructor({ seats, steps }, go) {
    Object.assign(this, { seats, steps, go, reviews: [], mistakes: [], shown: null });
    this.cursor = html(".cursor");
    this.plot = html(".plot", { onclick: (event) => this.onClick(event) });
    this.note = html(".muted", {}, "Working out the chances…");
    this.element = html(".chances", {}, html(".scale", {}, ["100%", "Wins", "0%"].map((text) => html("span", {}, text))), this.plot);
    this.list = withScrollCue(html(".mistakes"));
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
    const mark = (mistake) => {
      const { seat, step, line } = mistake;
      const [, chance] = line.findLast(([at]) => at <= step) ?? line[0];
      const place = { "--x": step / steps, "--y": 1 - chance, "--seat": seats[seat].colour };
      return html("button.mistake", { type: "button", ...place, "aria-label": `A costly decision of ${seats[seat].name}`, onclick: () => this.go(step) });
    };
    const entry = (mistake) => button([nameOf(seats, mistake.seat), ": ", named(seats, inWords(mistake))], () => this.go(mistake.step), "quiet");
    const lines = svg("svg", { viewBox: `0 0 ${steps} 1`, preserveAspectRatio: "none", role: "img", "aria-label": "Chances of winning" }, reviews.map(curve));
    fill(this.plot, lines, this.cursor, mistakes.map(mark));
    const clear = reviews.filter((review) => !review.mistakes.length).map((review) => html(".muted.clear", {}, nameOf(seats, review.seat), ": ", allClear(review)));
    fill(this.list, html("h2", {}, "Costliest decisions"), mistakes.map(entry), clear, this.note);
    this.mistakes = mistakes;
  }

  /** Draws the costly move that follows `step` on the `board`, beside the better one. Returns them in words. */
  explain(step, board) {
    const mistake = this.mistakes.find((each) => each.step === step);
    if (!mistake) return null;
    board.mark?.([{ ...mistake.played, kind: "other" }, { ...mistake.better, kind: "advice" }], mistake.seat);
    return [nameOf(this.seats, mistake.seat), " next: ", named(this.seats, inWords(mistake))];
  }
}
