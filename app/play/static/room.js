// A live room: the socket, and what each message from the server does to the screen.

import { download, memory, openReplay } from "./api.js";
import { QuestionBar } from "./question_bar.js";
import { button, field, fill, html, select, toast } from "./dom.js";
import { ignoreDoubleClicks } from "./double_click.js";
import { absences, goToEntrance, takeSeatButton } from "./presence.js";
import { Screen } from "./screen.js";
import { PACES } from "./room_form.js";
import { lineUp, nameOf } from "./words.js";

const RETRY_MS = 1500;
const NOTICES = {
  preparing: ["Setting the table…"],
  compiling: [
    "Compiling the game…",
    "The first room of each game takes up to a minute. Later ones open at once.",
  ],
};

export class Room {
  constructor(root, code, signal) {
    Object.assign(this, { root, code, signal, news: [] });
    signal.addEventListener("abort", () => this.socket.close());
    // A browser keeps a page that was left for its Back button, and with it the socket.
    addEventListener("pagehide", () => this.socket.close(), { signal });
    this.connect();
  }

  connect() {
    if (this.signal.aborted) return;
    const socket = new WebSocket(`ws://${location.host}/api/rooms/${this.code}/socket`);
    socket.onopen = () => this.send({ token: memory.entry(this.code) || null });
    socket.onmessage = ({ data }) => {
      const { type, ...message } = JSON.parse(data);
      if (!this.signal.aborted) this[`on_${type}`](message);
    };
    socket.onclose = () => this.signal.aborted || this.reconnect();
    this.socket = socket;
  }

  async reconnect() {
    this.questionBar?.close();
    this.screen?.say("waiting", "The connection is lost. Trying again…");
    const failure = await download(`rooms/${this.code}`).then(() => null, (error) => error);
    if (failure?.status !== 404) return setTimeout(() => this.connect(), RETRY_MS);
    memory.forget(this.code);
    this.on_closed({ text: failure.message });
  }

  send(message) {
    if (this.socket.readyState === WebSocket.OPEN) this.socket.send(JSON.stringify(message));
  }

  get animated() {
    return this.room.pace !== "instant";
  }

  on_closed({ text }) {
    if (this.signal.aborted) return;
    memory.leave(this.code);
    toast(text);
    location.replace("#");
  }

  on_unseated() {
    goToEntrance(this.code);
  }

  on_refused({ text }) {
    toast(text);
    this.questionBar.reopen();
  }

  on_room(room) {
    const ends = this.room?.status === "playing" && room.status === "over";
    const dealsAgain = this.room?.status === "over" && room.status !== "over";
    this.room = room;
    if (!this.screen) {
      this.screen = new Screen(this.root, room);
      this.questionBar = new QuestionBar(this.screen, room, this.code, (order) => this.send(order), this.signal);
      ignoreDoubleClicks(this.screen.element, this.signal);
    }
    // A finished game stays with those who played it, whoever sits down for the next.
    this.screen.reseat(room.seats.map((seat) => (room.status === "over" ? { ...seat, name: seat.played_by } : seat)));
    fill(this.screen.presence, absences(room, this.code, (order) => this.send(order)));
    const { passed, attempts } = room.seats[room.drill?.seat] ?? {};
    fill(this.screen.tally, attempts > 0 && `Passed ${passed} of ${attempts}`);
    if (dealsAgain) fill(this.screen.banner);
    if (dealsAgain && !room.host) toast("the host has dealt again; the last game can still be saved, beside the story", "news");
    this.screen.element.dataset.status = room.status;
    this.drawSettings();
    if (room.status in NOTICES || room.status === "waiting") {
      this.table = null;
      this.drawNotice();
    }
    this.flush();
    // After a lost connection the final table has yet to come.
    if (ends && this.table?.result) this.screen.showBanner(this.table.result.replace(/( \(.*\))?\.$/, ""), this.table.reason);
  }

  on_history({ news, earlier }) {
    this.news = [];
    this.screen.retell(news, earlier);
  }

  on_news(item) {
    this.news.push(item);
    this.soon();
  }

  on_table(table) {
    this.table = table;
    this.stale = true;
    this.soon();
  }

  on_motion(motion) {
    this.flush();
    if (motion.seconds) this.screen.board.move(motion);
  }

  on_ask(question) {
    this.flush();
    this.questionBar.open(question);
  }

  on_hint(hint) {
    this.questionBar.showHint(hint);
  }

  on_checked(verdict) {
    this.questionBar.showVerdict(verdict);
  }

  on_answered() {
    this.questionBar.close();
    this.drawBar();
  }

  /** Messages can come faster than frames, so the screen shows only the latest table. */
  soon() {
    this.frame ??= setTimeout(() => this.flush(), this.animated ? 0 : 100);
  }

  flush() {
    clearTimeout(this.frame);
    this.frame = null;
    if (this.news.length) this.screen.tell(this.news.splice(0), this.animated);
    if (this.stale && this.table) this.screen.draw(this.table, this.animated);
    this.stale = false;
    if (!this.questionBar.question) this.drawBar();
  }

  drawBar() {
    const { screen, room, table } = this;
    const again = room.host && button(room.drill ? "Try again" : "Play again", () => this.send({ type: "again" }), "main.again");
    if (room.status === "failed") {
      screen.say("over", "The game stopped on an error. The server's terminal says why.", again);
    } else if (room.status === "over") {
      const review = button("Step through it", () => this.withReplay(openReplay), "review");
      screen.say("over", table?.result && screen.outcome(table), this.saveButton("Save replay", "save"), review, again);
      if (room.drill && again && !document.activeElement.closest("aside, dialog")) again.focus(); // so that Enter is enough
    } else {
      screen.say("waiting", screen.words(room.paused ? "Paused." : table ? (table.waiting ?? table.status) : ""));
    }
  }

  withReplay(use) {
    download(`rooms/${this.code}/replay`).then(use).catch((failure) => toast(failure.message));
  }

  saveButton(label, kind) {
    return button(label, () => this.withReplay((file) => this.save(file)), kind);
  }

  save(file) {
    const href = URL.createObjectURL(file);
    html("a", { href, download: `${this.room.game}-${this.code}.json` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }

  drawNotice() {
    const { seats, sides, status, you } = this.room;
    const [heading, note] = NOTICES[status] ?? ["Waiting for players"];
    const invitation = seats.some((seat) => seat.name === null) && [
      html("p.muted", {}, "Give them this code, or the address below."),
      html("p.room-code", {}, this.code),
      html("input.link", { readonly: true, value: location.href, "aria-label": "Address", onfocus: (event) => event.target.select() }),
      html("p.roll", {}, lineUp(seats.map((_, seat) => nameOf(seats, seat)), sides)),
      you === null && takeSeatButton(this.code),
    ];
    this.screen.notice(html(".spinner"), html("h2", {}, heading), note && html("p.muted", {}, note), invitation);
  }

  drawSettings() {
    const { has_replay: hasReplay, host, pace, paused, seats, status, you } = this.room;
    const pausable = host && status === "playing" && seats.every((seat) => seat.agent);
    const pause = () => this.send({ type: paused ? "resume" : "pause" });
    fill(this.screen.tools, pausable && button(paused ? "Resume" : "Pause", pause, "pause"));
    const paces = select(PACES, pace, (chosen) => this.send({ type: "pace", pace: chosen }), { name: "pace" });
    const close = () => confirm("Close this room for everyone?") && this.send({ type: "close" });
    fill(
      this.screen.settings,
      you !== null && this.questionBar.settings,
      host && field("Pace", paces),
      hasReplay && status !== "over" && this.saveButton("Save the last game", "save-last"),
      html(".line", {}, html("span.muted", {}, "Room ", html("b.code", {}, this.code)), host && button("Close room", close, "quiet")),
    );
  }
}
