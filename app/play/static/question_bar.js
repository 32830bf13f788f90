// Puts the server's question to the person in the seat: prompt, buttons, timer and hint.

import { formation } from "./cards.js";
import { button, field, fill, html, select } from "./dom.js";
import { GESTURES } from "./gestures.js";
import { bestAdviser } from "./room_form.js";

const ARROWS = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };
const LOW_SECONDS = 5;

export class QuestionBar {
  constructor(screen, room, send, signal) {
    Object.assign(this, { screen, send, hintAgent: bestAdviser(room.agents) });
    this.skips = html("input", { type: "checkbox" });
    this.skipField = html("label.check", { hidden: true }, this.skips, "Pass for me when nothing is at stake");
    const hintAgents = select(room.agents.map((name) => [name, name]), this.hintAgent, (name) => (this.hintAgent = name));
    this.settings = [this.skipField, field("Hints from", hintAgents)];
    addEventListener("keydown", (event) => this.onKey(event), { signal });
    addEventListener("pointerdown", () => (this.byKeyboard = false), { signal });
    signal.addEventListener("abort", () => this.close());
  }

  open(question) {
    this.close();
    const { screen } = this;
    this.question = question;
    this.live = new AbortController();
    const act = (action) => this.answer({ type: "move", move: { action } });
    this.skipField.hidden &&= question.routine == null;
    if (question.routine != null && this.skips.checked) return act(question.routine);
    screen.board.offer?.(question.legal, act, this.live.signal);
    const play = (move) => this.answer({ type: "move", move });
    this.gesture = question.gesture && GESTURES[question.gesture.kind](screen.board, question.gesture, play, this.live.signal);
    this.hintLine = html(".hint-line");
    this.timer = question.timer && html(".timer", { role: "timer" });
    const choice = ({ action, label, lines, main }) =>
      button([lines && formation(lines), screen.words(label)], () => act(action), main ? "main.move" : "move", { "data-actions": action });
    screen.say(
      question.window ? "window" : "yours",
      [html("span.tag", {}, question.window ? "React" : "Your move"), screen.words(question.prompt), this.hintLine],
      this.gesture?.controls,
      question.buttons.map(choice),
      question.take_back && button("Back", () => this.answer({ type: "take_back" }), "quiet.take-back"),
      button("Hint", () => this.askForHint(), "quiet.hint", { "aria-keyshortcuts": "h" }),
      this.timer,
    );
    screen.bar.dataset.ask = question.ask;
    this.runTimer(question.timer);
    if (this.byKeyboard) this.controls()[0]?.focus();
  }

  answer(order) {
    const { question } = this;
    this.send({ ...order, ask: question.ask });
    this.close();
    this.lastQuestion = question;
    fill(this.screen.choices);
  }

  /** After a refused move, the question stands. */
  reopen() {
    if (this.lastQuestion) this.open({ ...this.lastQuestion, routine: null });
  }

  close() {
    this.live?.abort();
    this.question = this.lastQuestion = null;
    delete this.screen.bar.dataset.ask;
    clearInterval(this.ticking);
  }

  runTimer(timer) {
    clearInterval(this.ticking);
    if (!timer) return;
    const end = performance.now() + 1000 * timer.left;
    const tick = () => {
      const left = Math.max((end - performance.now()) / 1000, 0);
      this.timer.textContent = Math.ceil(left);
      this.timer.style.setProperty("--share", left / timer.of);
      this.timer.classList.toggle("low", left <= LOW_SECONDS);
    };
    this.ticking = setInterval(tick, 100);
    tick();
  }

  askForHint() {
    this.runTimer(null);
    fill(this.hintLine, `${this.hintAgent} is thinking…`);
    this.send({ type: "hint", ask: this.question.ask, agent: this.hintAgent });
  }

  showHint(hint) {
    if (hint.ask !== this.question?.ask) return;
    fill(this.hintLine, hint.agent && html("b", {}, `${hint.agent} says: `), this.screen.words(hint.text));
    this.runTimer(hint.timer);
    for (const control of this.controls()) {
      control.classList.toggle("hinted", control.dataset.actions?.split(" ").includes(String(hint.action)) ?? false);
    }
    this.gesture?.hint(hint);
  }

  /** Everything that makes a move, the hand first. */
  controls() {
    const within = (selector) => [...this.screen.element.querySelectorAll(selector)];
    const menu = within(".menu button");
    return menu.length ? menu : [...new Set([...within(".own .hand .legal"), ...within(".legal, .move")])];
  }

  onKey(event) {
    if (event.target.closest?.("input, select, dialog, aside") || event.ctrlKey || event.metaKey || event.altKey) return;
    this.byKeyboard = true;
    if (!this.question) return;
    if (event.key.toLowerCase() === "h") this.askForHint();
    if (!(event.key in ARROWS)) return;
    event.preventDefault();
    const controls = this.controls();
    const at = controls.indexOf(document.activeElement);
    controls.at(at < 0 ? 0 : (at + ARROWS[event.key]) % controls.length)?.focus();
  }
}
