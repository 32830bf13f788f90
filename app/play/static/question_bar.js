// Puts the server's question to the person in the seat: prompt, buttons, timer and hint.

import { memory } from "./api.js";
import { formation } from "./cards.js";
import { button, field, fill, html, select } from "./dom.js";
import { GESTURES } from "./gestures.js";
import { bestAdviser } from "./seating.js";
import { percent } from "./words.js";

const ARROWS = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };
const LOW_SECONDS = 5;

/** The advice's chance, and how the other moves compare with it. */
function oddsOf({ chance, margin, others }) {
  const listed = (heading, texts) => (texts.length ? ` ${heading}: ${texts.join("; ")}.` : "");
  const alike = others.filter((other) => other.chance === null).map(({ text }) => text);
  const worse = others.filter((other) => other.chance !== null).map((other) => `${other.text} (${percent(other.chance)})`);
  return `Wins ${percent(chance)} ±${Math.ceil(100 * margin)}.${listed("About as good", alike)}${listed("Worse", worse)}`;
}

export class QuestionBar {
  constructor(screen, room, code, send, signal) {
    const [skipping, adviser] = [memory.kept(code, "skips"), memory.kept(code, "adviser")];
    Object.assign(this, { screen, send, code, hintAgent: adviser.get() ?? bestAdviser(room.agents) });
    const onchange = () => {
      skipping.set(this.skips.checked);
      this.skipRoutine();
    };
    this.skips = html("input", { type: "checkbox", name: "skips", checked: skipping.get(), onchange });
    const title = "When nothing is at stake. You are still asked about every move on the stack, and every call.";
    if (room.has_routine && room.you !== null) screen.told.append(html("label.check", { title }, this.skips, "Pass for me"));
    const hintAgents = select(room.agents.map((name) => [name, name]), this.hintAgent, (name) => adviser.set((this.hintAgent = name)), { name: "adviser" });
    this.settings = field("Hints from", hintAgents);
    addEventListener("keydown", (event) => this.onKey(event), { signal });
    addEventListener("pointerdown", () => (this.byKeyboard = false), { signal });
    signal.addEventListener("abort", () => this.close());
  }

  open(question) {
    this.close();
    const { screen } = this;
    this.question = question;
    this.live = new AbortController();
    if (this.skipRoutine()) return;
    const act = (action) => this.answer({ type: "move", move: { action } });
    screen.board.offer?.(question, act, this.live.signal);
    const readout = html(".readout");
    this.gesture = question.gesture && GESTURES[question.gesture.kind](screen.board, question.gesture, this.handsFor(question, readout), this.live.signal);
    this.hintLine = html(".hint-line");
    this.timer = question.timer && html(".timer", { role: "timer" });
    screen.say(
      question.window ? "window" : "yours",
      [html("span.tag", {}, question.window ? "React" : "Your move"), screen.words(question.prompt), this.gesture?.note, readout, this.hintLine],
      this.gesture?.controls,
      this.buttonsFor(question.buttons, act),
      question.take_back && button("Back", () => this.answer({ type: "take_back" }), "quiet.take-back"),
      button("Hint", () => this.askForHint(), "quiet.hint", { "aria-keyshortcuts": "h" }),
      this.timer,
    );
    screen.bar.dataset.ask = question.ask;
    this.runTimer(question.timer);
    screen.board.reveal?.(null);
    if (this.byKeyboard) this.controls()[0]?.focus();
  }

  /** The buttons of one `group` stand together, under its name. */
  buttonsFor(buttons, act) {
    const words = (text) => this.screen.words(text);
    const choice = ({ action, label, lines, main }) =>
      button([lines && formation(lines), html("span", {}, words(label))], () => act(action), main ? "main.move" : "move", { "data-actions": action });
    const within = (group) => buttons.filter((each) => each.group === group).map(choice);
    const groups = [...new Set(buttons.map(({ group }) => group))].filter(Boolean);
    return [groups.map((group) => html(".group", { role: "group" }, html("span", {}, words(group)), within(group))), within(undefined)];
  }

  /** Returns whether it answered for the person, who has asked for that. */
  skipRoutine() {
    const action = this.question?.routine;
    if (action == null || !this.skips.checked) return false;
    this.answer({ type: "move", move: { action } });
    return true;
  }

  /** What a gesture works with. Its `draft` outlasts a reload, and starts as the seat's last set-up. */
  handsFor({ ask, bounds, last_spots: lastSpots }, readout) {
    const kept = memory.kept(this.code, "draft");
    return {
      readout,
      bounds,
      play: (move) => this.answer({ type: "move", move }),
      check: (move) => this.send({ type: "check", ask, move }),
      draft: { get: () => (kept.get()?.ask === ask ? kept.get().value : lastSpots), set: (value) => kept.set({ ask, value }) },
    };
  }

  showVerdict({ ask, objection }) {
    if (ask === this.question?.ask) this.gesture?.object?.(objection);
  }

  answer(order) {
    const { question } = this;
    this.send({ ...order, ask: question.ask });
    this.close();
    this.lastQuestion = question;
    fill(this.screen.choices);
  }

  /** After a refused move, the question stands, and its time has run on. */
  reopen() {
    if (!this.lastQuestion) return;
    const { timer } = this.lastQuestion;
    this.open({ ...this.lastQuestion, routine: null, timer: timer && { ...timer, left: this.secondsLeft() } });
  }

  close() {
    this.live?.abort();
    this.screen.board?.mark?.([]);
    this.question = this.lastQuestion = null;
    delete this.screen.bar.dataset.ask;
    clearInterval(this.ticking);
  }

  runTimer(timer) {
    clearInterval(this.ticking);
    if (!timer) return;
    const end = performance.now() + 1000 * timer.left;
    this.secondsLeft = () => Math.max((end - performance.now()) / 1000, 0);
    const tick = () => {
      const left = this.secondsLeft();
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
    const odds = hint.others && oddsOf(hint);
    const words = (text) => this.screen.words(text);
    fill(this.hintLine, hint.agent && html("b", {}, `${hint.agent} says: `), words(hint.text), odds && html(".odds", {}, words(odds)));
    this.runTimer(hint.timer);
    for (const control of this.screen.element.querySelectorAll("[data-actions]")) {
      control.classList.toggle("hinted", control.dataset.actions.split(" ").includes(String(hint.action)));
    }
    const others = (hint.others ?? []).filter(({ spots = [] }) => spots.length < 2); // three set-ups at once would show none
    this.screen.board.mark?.([...others.map((other) => ({ ...other, kind: "other" })), { ...hint, kind: "advice" }]);
    this.gesture?.hint?.(hint);
    this.screen.board.reveal?.(hint.action);
    this.screen.choices.querySelector(".hinted")?.scrollIntoView({ block: "nearest" });
  }

  /** Everything that makes a move, the hand first. */
  controls() {
    const within = (selector) => [...this.screen.element.querySelectorAll(selector)];
    const menu = within(".menu button");
    return menu.length ? menu : [...new Set([...within(".own .hand .legal, .pitch[tabindex]"), ...within(".legal, .move")])];
  }

  onKey(event) {
    if (event.target.closest?.("input, select, dialog, aside") || event.ctrlKey || event.metaKey || event.altKey) return;
    this.byKeyboard = true;
    if (!this.question) return;
    if (event.key.toLowerCase() === "h") this.askForHint();
    if (!(event.key in ARROWS) || event.defaultPrevented) return;
    event.preventDefault();
    const controls = this.controls();
    const at = controls.indexOf(document.activeElement);
    controls.at(at < 0 ? 0 : (at + ARROWS[event.key]) % controls.length)?.focus();
  }
}
