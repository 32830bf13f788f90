// The lobby's form for a new room.

import { memory, post } from "./api.js";
import { field, fill, html, select, toast } from "./dom.js";
import { rulesList } from "./words.js";

export const PACES = ["slow", "normal", "fast", "instant"].map((pace) => [pace, pace]);
const PEOPLE = [
  ["you", "You"],
  ["guest", "A friend, by room code"],
];
const SWITCH = [
  ["false", "off"],
  ["true", "on"],
];
const AGENT_NOTES = {
  random: "any legal move",
  heuristic: "rules of thumb",
  search: "looks ahead",
  pretrained: "trained by self-play",
  pretrained_v1: "trained further",
  expert: "trained, looks ahead, and is the strongest",
};

export const usualAgent = (agents) => ["heuristic", "search"].find((name) => agents.includes(name)) ?? agents[0];
export const bestAdviser = (agents) => (agents.includes("expert") ? "expert" : usualAgent(agents));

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

function optionField(name, option, set) {
  const choices = choicesOf(option);
  const control = choices
    ? select(choices, option.value, set, { name })
    : html("input", {
        type: "number",
        name,
        required: true,
        value: option.value,
        min: option.minimum,
        max: option.maximum,
        step: option.type === "integer" ? 1 : "any",
        onchange: ({ target }) => target.checkValidity() && set(target.valueAsNumber),
      });
  return field(name.replaceAll("_", " "), control, option.meaning);
}

export function roomForm(game) {
  const choice = { game: game.versioned_name, seats: game.seats, options: {} };
  const seatList = html(".seat-list");
  const name = nameInput();
  let players = ["you"];
  let agents = [];
  let pace = "normal";
  let latest;

  function drawSeats() {
    const notes = (agent) => (AGENT_NOTES[agent] ? `${agent} (${AGENT_NOTES[agent]})` : agent);
    const choices = [...PEOPLE, ...agents.map((agent) => [agent, notes(agent)])];
    const known = (player) => choices.some(([value]) => value === player);
    const lost = players.slice(0, choice.seats).find((player) => !known(player));
    if (lost) toast(`${lost} cannot play at this table, so ${usualAgent(agents)} takes its seat`);
    players = Array.from({ length: choice.seats }, (_, seat) =>
      known(players[seat]) ? players[seat] : usualAgent(agents),
    );
    const seatField = (player, seat) => {
      const set = (chosen) => {
        if (chosen === "you") players = players.map((other) => (other === "you" ? players[seat] : other));
        players[seat] = chosen;
        seatList.querySelectorAll("select").forEach((each, index) => (each.value = players[index]));
      };
      return field(`Seat ${seat + 1}`, select(choices, player, set, { name: `seat-${seat}` }));
    };
    fill(seatList, players.map(seatField));
  }

  /** Which agents can play depends on the table. */
  function refresh() {
    form.setAttribute("aria-busy", true);
    const asked = post("agents", choice).then(
      (offered) => {
        if (asked !== latest) return;
        agents = offered;
        drawSeats();
        form.setAttribute("aria-busy", false);
      },
      (failure) => toast(failure.message),
    );
    latest = asked;
  }

  async function onsubmit(event) {
    event.preventDefault();
    start.disabled = true;
    try {
      await latest;
      const { code, token } = await post("rooms", { ...choice, players, pace, name: typedName(name, "Player") });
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
  const options = Object.entries(game.options).map(([key, option]) =>
    optionField(key, option, (value) => {
      choice.options[key] = value;
      refresh();
    }),
  );
  const sizes = select(game.sizes.map((size) => [size, size]), game.seats, resize, { name: "seats" });
  const paces = select(PACES, pace, (chosen) => (pace = chosen), { name: "pace" });
  const start = html("button.button.main.start", {}, "Open the room");
  const form = html(
    "form.box",
    { onsubmit },
    html("h2", {}, `A table of ${game.title}`),
    html(".fields", {}, field("Your name", name), game.sizes.length > 1 && field("Seats", sizes), field("Pace", paces), options),
    seatList,
    html(".line", {}, start, html("span.muted", {}, "Put an agent in every seat to watch them play.")),
    html("details", {}, html("summary", {}, "How to play"), rulesList(game.rules)),
  );
  refresh();
  return form;
}
