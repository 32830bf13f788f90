// Stepping through a replay.

import { get, post } from "./api.js";
import { ChanceChart } from "./chances.js";
import { button, field, fill, html, select, toast } from "./dom.js";
import { Screen } from "./screen.js";

const [EVENTFUL_MS, QUIET_MS] = [800, 200];
const MOTION_STRETCH = 1.4;

/** The address's `query` keeps the step and the view through a reload. */
export async function showReplay(root, key, query, signal) {
  const replay = await get(`replays/${key}`);
  signal.throwIfAborted();
  const screen = new Screen(root, replay);
  let [step, shown, timer, latest, playing] = [0, null, null, null, false];
  let seat = query.has("seat") && replay.seats[query.get("seat")] ? Number(query.get("seat")) : null;
  const chart = replay.reviewable && new ChanceChart(replay, (wanted) => jump(wanted));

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
    screen.retell(moment.news.slice(0, moment.news.length - fresh.length), moment.earlier);
    if (fresh.length) screen.tell(fresh, true);
    screen.draw(moment.table, onward);
    const counter = html("span.tag", {}, `${step} / ${replay.steps}`);
    if (chart) chart.show(step, seat);
    const costly = chart && html(".hint-line", {}, chart.explain(step, screen.board));
    fill(screen.prompt, counter, moment.table.result ? screen.outcome(moment.table) : screen.words(moment.decision), costly);
    history.replaceState(null, "", `#/replay/${key}?step=${step}${seat === null ? "" : `&seat=${seat}`}`);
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
  fill(screen.settings, field("Show", select(views, seat ?? "", look, { name: "view" })), chart && chart.list);
  if (chart) screen.told.before(chart.element);
  const onKey = (event) => {
    const to = { ArrowLeft: step - 1, ArrowRight: step + 1, Home: 0, End: replay.steps }[event.key];
    if (to === undefined || event.target.closest?.("dialog") || event.altKey) return;
    event.preventDefault(); // or the menu of views would take the key
    jump(to);
  };
  addEventListener("keydown", onKey, { signal });
  signal.addEventListener("abort", () => setPlaying(false));
  if (chart) chart.load(key, signal);
  await go(Math.trunc(query.get("step")) || 0);
}
