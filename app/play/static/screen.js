// The frame round any table: the heading and score, the bar of moves, the story and the rules.

import { CardTable } from "./card_table.js";
import { cardElement } from "./cards.js";
import { button, fill, html, withScrollCue } from "./dom.js";
import { Pitch } from "./pitch.js";
import { PlainTable } from "./plain_table.js";
import { named, nameOf, rulesList } from "./words.js";

const STORY_LINES = 300;

const BOARDS = { cards: CardTable, pitch: Pitch, plain: PlainTable };

export class Screen {
  constructor(root, { title, rules, seats, drill }) {
    document.title = `${title} · Touchline`;
    this.seats = structuredClone(seats);
    this.status = html(".status");
    this.score = html(".score");
    this.tools = html(".tools");
    this.felt = html(".felt.board");
    this.ticker = html(".ticker");
    this.told = html(".told", {}, this.ticker);
    this.tally = html("span.tally");
    const task = drill && drill.seat !== null && [" for ", nameOf(this.seats, drill.seat)];
    const aim = drill && html(".drill", {}, html("span", {}, html("b", {}, drill.title), task, ": ", drill.summary), this.tally);
    this.presence = html(".presence", { role: "status" });
    this.banner = html(".banner", { "aria-hidden": "true" });
    this.prompt = html(".prompt", { "aria-live": "polite" });
    this.choices = withScrollCue(html(".choices"));
    this.bar = html(".bar", {}, this.prompt, this.choices);
    this.story = html("ol.story", { role: "log", tabindex: 0, "aria-label": "The game so far" });
    this.earlier = html("p.earlier.muted");
    this.settings = html(".settings");
    const close = button("Close", () => dialog.close());
    const heading = html("header", {}, html("h2", {}, `How to play ${title}`), close);
    const dialog = html("dialog.box", {}, heading, rulesList(rules, (text) => this.words(text)));
    const showRules = () => {
      dialog.showModal();
      dialog.scrollTop = 0;
    };
    const home = html("a.home", { href: "#", title: "To the lobby" }, html("img", { src: "/static/logo.svg", alt: "Lobby" }), html("h1", {}, title));
    const drawer = button("Story", () => this.element.classList.toggle("drawer-open"), "drawer");
    this.element = html(
      "main.screen",
      {},
      html("header", {}, home, this.score, this.status, this.tools, button("Rules", showRules, "show-rules"), drawer),
      html(".stage", {}, this.felt, this.banner),
      html(".under", {}, this.told, this.presence, aim, this.bar),
      html("aside", {}, html("h2", {}, "The game so far"), this.story, this.earlier, this.settings),
      dialog,
    );
    fill(root, this.element);
  }

  words(text, names) {
    return named(this.seats, text ?? "", names);
  }

  /** A seat can change hands in the middle of a game. */
  reseat(seats) {
    seats.forEach((seat, number) => Object.assign(this.seats[number], seat));
    for (const name of this.element.querySelectorAll("[data-name-of]")) {
      name.replaceWith(nameOf(this.seats, Number(name.dataset.nameOf)));
    }
  }

  /** Who won a finished game, and why. */
  outcome({ result, reason }) {
    return this.words(`${result} ${reason}`.trim());
  }

  /** Covers the table with a notice. */
  notice(...content) {
    this.board = null;
    fill(this.felt, html(".notice.box", {}, content));
  }

  draw(table, animated) {
    if (!this.board) {
      this.board = new BOARDS[table.kind](this.seats);
      fill(this.felt, this.board.element);
    }
    this.board.draw(table, animated);
    fill(this.status, this.words(table.status));
    const side = ({ seat, name, goals, note }) =>
      html(
        ".team",
        { "--seat": this.seats[seat].colour, "data-side": seat % table.score.length },
        html("span", {}, this.words(name), note && html("small", {}, note)),
        html("strong", {}, String(goals)),
      );
    fill(this.score, (table.score ?? []).map(side));
  }

  /** `mode` is "waiting", "yours", "window" or "over". */
  say(mode, prompt, ...choices) {
    this.bar.dataset.mode = mode;
    fill(this.prompt, prompt);
    fill(this.choices, choices);
  }

  /** `earlier` events came before these. */
  retell(items, earlier) {
    fill(this.story);
    this.leftOut = earlier;
    this.tell(items, false);
  }

  tell(items, animated) {
    const line = (item) => html(item.banner ? "li.big" : "li", {}, this.words(item.text, item.names));
    this.story.prepend(...items.slice(-STORY_LINES).map(line).reverse());
    this.leftOut += Math.max(items.length - STORY_LINES, 0);
    for (; this.story.children.length > STORY_LINES; this.leftOut++) this.story.lastChild.remove();
    fill(this.earlier, this.leftOut > 0 && `… and ${this.leftOut} earlier events.`);
    const last = items.at(-1);
    const shown = last && html(animated ? ".item.fresh" : ".item", {}, last.card && cardElement(last.card), html("span", {}, this.words(last.text, last.names)));
    fill(this.ticker, shown);
    if (!last || !animated) return;
    this.board?.notice?.(last);
    items.filter((item) => item.scores).forEach((item) => this.countGoal(item.seat));
    const loud = items.findLast((item) => item.banner);
    if (loud) this.showBanner(loud.banner, loud.reason);
  }

  /** The next table comes only after the banner, and the score should not lag behind that. */
  countGoal(seat) {
    const goals = this.score.querySelector(`[data-side="${seat % this.score.children.length}"] strong`);
    if (goals) goals.textContent = Number(goals.textContent) + 1;
  }

  /** With a `reason` it stays for as long as the server pauses. */
  showBanner(text, reason) {
    fill(this.banner, html(reason ? "span.ending" : "span", {}, this.words(text), reason && html("small", {}, this.words(reason))));
  }
}
