// Stepping through a replay.

import { get, post } from "./api.js";
import { button, field, fill, html, select, toast } from "./dom.js";
import { Screen } from "./screen.js";

const [EVENTFUL_MS, QUIET_MS] = [800, 200];
const MOTION_STRETCH = 1.4;

export async function showReplay(root, key, signal) {
  const replay = await get(`replays/${key}`);
  signal.throwIfAborted();
  const screen = new Screen(root, replay);
  let [step, seat, shown, timer, latest, playing] = [0, null, null, null, null, false];

  async function go(wanted) {
    clearTimeout(timer);
    step = Math.min(Math.max(wanted, 0), replay.steps);
    slider.value = step;
    const request = (latest = post(`replays/${key}`, { step, seat }));
    const moment = await request.catch((failure) => toast(failure.message));
    const isCurrent = () => request === latest && !signal.aborted;
    if (!moment || !isCurrent()) return;
    const onward = shown === step - 1;
    if (onward && moment.motion) {
      await screen.board.move({ ...moment.motion, seconds: moment.motion.seconds * MOTION_STRETCH });
      if (!isCurrent()) return;
    }
    const fresh = onward ? moment.news.filter((item) => item.fresh) : [];
    screen.retell(moment.news.slice(0, moment.news.length - fresh.length));
    if (fresh.length) screen.tell(fresh, true);
    screen.draw(moment.table, onward);
    const counter = html("span.tag", {}, `${step} / ${replay.steps}`);
    fill(screen.prompt, counter, screen.words(moment.table.result ?? moment.decision));
    screen.bar.dataset.step = shown = step;
    if (step === replay.steps) setPlaying(false);
    if (playing) timer = setTimeout(() => go(step + 1), fresh.length ? EVENTFUL_MS : QUIET_MS);
  }

  function setPlaying(wanted) {
    playing = wanted;
    toggle.textContent = playing ? "Pause" : "Play";
    clearTimeout(timer);
  }

  const jump = (wanted) => {
    setPlaying(false);
    go(wanted);
  };
  const playOrPause = () => {
    setPlaying(!playing);
    if (playing) go(step === replay.steps ? 0 : step + 1);
  };
  const toggle = button("Play", playOrPause, "main.toggle");
  const slider = html("input.seek", { type: "range", min: 0, max: replay.steps, value: 0, "aria-label": "Step", oninput: () => jump(slider.valueAsNumber) });
  const stepper = (label, name, to) => button(label, () => jump(to()), name.toLowerCase(), { "aria-label": name, title: name });
  screen.say(
    "over",
    "",
    slider,
    stepper("«", "First", () => 0),
    stepper("‹", "Previous", () => step - 1),
    toggle,
    stepper("›", "Next", () => step + 1),
    stepper("»", "Last", () => replay.steps),
  );
  const views = [["", "Every hand"], ...replay.seats.map(({ name }, index) => [index, `What ${name} saw`])];
  const look = (chosen) => {
    seat = chosen === "" ? null : Number(chosen);
    go(step);
  };
  fill(screen.settings, field("Show", select(views, "", look, { name: "view" })));
  const onKey = (event) => {
    const to = { ArrowLeft: step - 1, ArrowRight: step + 1, Home: 0, End: replay.steps }[event.key];
    if (to !== undefined && !event.target.closest?.("input, select, dialog")) jump(to);
  };
  addEventListener("keydown", onKey, { signal });
  signal.addEventListener("abort", () => setPlaying(false));
  await go(0);
}
