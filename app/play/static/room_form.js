// The lobby's form for a new room.

import { memory, post } from "./api.js";
import { field, fill, html, select, toast } from "./dom.js";
import { Seating } from "./seating.js";
import { rulesList } from "./words.js";

export const PACES = ["slow", "normal", "fast", "instant"].map((pace) => [pace, pace]);
const SWITCH = [
  ["false", "off"],
  ["true", "on"],
];

export function nameInput() {
  return html("input", { name: "name", maxlength: 24, value: memory.name, placeholder: "Player" });
}

export function typedName(input, fallback) {
  memory.name = input.value.trim();
  return memory.name || fallback;
}

function choicesOf(option) {
  if (option.type === "boolean") return SWITCH;
  return option.enum?.map((value) => [value, String(value).replaceAll("_", " ")]);
}

/** A touch screen shows no tooltip, so the meaning of the option in focus goes in `tip`. */
function optionField(name, option, value, tip, set) {
  const choices = choicesOf(option);
  const control = choices
    ? select(choices, value, set, { name })
    : html("input", {
        type: "number",
        name,
        required: true,
        value,
        min: option.minimum,
        max: option.maximum,
        step: option.type === "integer" ? 1 : "any",
        onchange: ({ target }) => target.checkValidity() && set(target.valueAsNumber),
      });
  control.addEventListener("focus", () => fill(tip, option.meaning));
  return field(name.replaceAll("_", " "), control, option.meaning);
}

/** A drill's name, "" for a whole game, or null for the positions that the server was started with. */
function drillField({ drills, start }, chosen, set) {
  const own = start === null ? [[null, "The positions given to the server"]] : [];
  const choices = [["", "A whole game"], ...own, ...Object.entries(drills).map(([name, { title }]) => [name, `Drill: ${title}`])];
  const control = select(choices.map(([name, label]) => [name ?? "-", label]), chosen ?? "-", () => set(choices[control.selectedIndex][0]), { name: "drill" });
  return choices.length > 1 && field("Play", control);
}

/** What the person has filled in, which stays as they go from game to game. */
export const newDraft = () => ({ name: nameInput(), pace: "normal", players: ["you"], tables: {} });

export function roomForm(game, draft) {
  const choice = (draft.tables[game.versioned_name] ??= { game: game.versioned_name, seats: game.seats, options: {}, drill: game.start });
  const { name } = draft;
  const seating = new Seating(draft.players);
  let latest;

  /** Which agents can play depends on the table. */
  function refresh() {
    form.setAttribute("aria-busy", true);
    const asked = post("table", choice)
      .then((table) => asked === latest && seating.offer(choice.seats, table, game.drills[choice.drill]?.seat))
      .catch((failure) => toast(failure.message))
      .finally(() => asked === latest && form.setAttribute("aria-busy", false));
    latest = asked;
  }

  async function onsubmit(event) {
    event.preventDefault();
    start.disabled = true;
    try {
      await latest;
      for (const objection of seating.objections) throw new Error(objection);
      const table = { ...choice, players: seating.players, pace: draft.pace };
      const { code, token } = await post("rooms", { ...table, name: typedName(name, "Player"), browser: memory.browser });
      memory.enter(code, token, game.title);
      location.hash = `#/room/${code}`;
    } catch (failure) {
      toast(failure.message);
      start.disabled = false;
    }
  }

  const resize = (seats) => {
    choice.seats = Number(seats);
    refresh();
  };
  const tip = html("p.tip.muted");
  const options = Object.entries(game.options).map(([key, option]) =>
    optionField(key, option, choice.options[key] ?? option.value, tip, (value) => {
      choice.options[key] = value;
      refresh();
    }),
  );
  const aim = html("p.drill-aim");
  const showAim = () => fill(aim, game.drills[choice.drill]?.summary);
  const drills = drillField(game, choice.drill, (drill) => {
    choice.drill = drill;
    showAim();
    refresh();
  });
  const sizes = select(game.sizes.map((size) => [size, size]), choice.seats, resize, { name: "seats" });
  const paces = select(PACES, draft.pace, (chosen) => (draft.pace = chosen), { name: "pace" });
  const start = html("button.button.main.start", {}, "Open the room");
  const form = html(
    "form.box",
    { onsubmit },
    html("h2", {}, `A table of ${game.title}`),
    html(".fields", {}, field("Your name", name), game.sizes.length > 1 && field("Seats", sizes), field("Pace", paces), options),
    tip,
    drills && html(".drill-line", {}, drills, aim),
    seating.element,
    html(".line", {}, start, html("span.muted", {}, "Put an agent in every seat to watch them play."), html("span.slow.muted", {}, "Compiling the game, once…")),
    html("details", {}, html("summary", {}, "How to play"), rulesList(game.rules)),
  );
  showAim();
  refresh();
  return form;
}
