// The first page: pick a game and open a room, join one, or load a replay.

import { get, memory, openReplay } from "./api.js";
import { cardElement } from "./cards.js";
import { button, field, fill, html, toast } from "./dom.js";
import { Pitch } from "./pitch.js";
import { newDraft, roomForm } from "./room_form.js";

export function masthead() {
  return html(
    "header.masthead",
    {},
    html("img", { src: "/static/logo.svg", alt: "" }),
    html("h1", {}, "Touchline"),
    html("p", {}, "Football tabletop games. Play an agent, play a friend, or watch."),
  );
}

function cover(picture) {
  if (picture.kind === "plain") return html("span.cover.felt", {}, html("img", { src: "/static/logo.svg", alt: "", width: 64 }));
  if (picture.kind === "cards") return html("span.cover.felt", {}, picture.cards.map((card) => cardElement(card)));
  const pitch = new Pitch(picture.colours.map((colour) => ({ colour })));
  pitch.draw(picture);
  return html("span.cover.felt", {}, pitch.element);
}

function gameTile(game, onclick) {
  const [least, most] = [game.sizes[0], game.sizes.at(-1)];
  const sizes = game.sizes.length > 2 ? `${least} to ${most}` : game.sizes.join(" or ");
  return html(
    "button.tile",
    { type: "button", "data-game": game.versioned_name, onclick },
    cover(game.cover),
    html("strong", {}, game.title, html("small", {}, `${sizes} players`)),
    html("span.muted", {}, game.summary),
  );
}

function joinBox() {
  const code = html("input.code", { placeholder: "ABC234", required: true, autocapitalize: "characters", autocomplete: "off" });
  const onsubmit = (event) => {
    event.preventDefault();
    const typed = code.value.split("#/room/").at(-1).replace(/[\s\p{P}\p{Cf}]/gu, "").toUpperCase();
    if (/^[A-Z0-9]{6}$/.test(typed)) location.hash = `#/room/${typed}`;
    else toast("a room code is six letters and digits");
  };
  return html(
    "form.box",
    { onsubmit },
    html("h2", {}, "Join a room"),
    html(".line", {}, field("Room code", code), html("button.button", {}, "Join")),
  );
}

function replayBox() {
  const onchange = async () => {
    const [file] = input.files;
    opener.disabled = true;
    opener.textContent = "Checking the replay…";
    await openReplay(file).catch((failure) => toast(failure.message));
    opener.disabled = false;
    opener.textContent = "Open a replay…";
    input.value = "";
  };
  const input = html("input", { type: "file", accept: ".json", hidden: true, onchange });
  const opener = button("Open a replay…", () => input.click());
  return html(
    "section.box",
    {},
    html("h2", {}, "Step through a game"),
    html("p.muted", {}, "A file saved at the end of a game here, or by a tournament."),
    input,
    opener,
  );
}

async function listOwnRooms(box) {
  for (const room of memory.rooms) {
    const failure = await get(`rooms/${room.code}`).then(() => null, (error) => error);
    if (failure?.status === 404) memory.forget(room.code);
    if (failure) continue;
    const back = () => {
      memory.enter(room.code, room.token, room.title);
      location.hash = `#/room/${room.code}`;
    };
    box.append(button(`${room.title} · ${room.code}`, back));
    box.hidden = false;
  }
}

export async function showLobby(root, signal) {
  const games = await get("games");
  signal.throwIfAborted();
  const formPlace = html(".form-place");
  const draft = newDraft();
  const choose = (game) => {
    tiles.forEach((tile, index) => tile.setAttribute("aria-pressed", games[index] === game));
    fill(formPlace, roomForm(game, draft));
  };
  const tiles = games.map((game) => gameTile(game, () => choose(game)));
  const own = html("section.box", { hidden: true }, html("h2", {}, "Back to your room"));
  const side = html(".side", {}, own, joinBox(), replayBox());
  fill(root, html("main.lobby", {}, masthead(), html(".tiles", {}, tiles), formPlace, side));
  choose(games[0]);
  listOwnRooms(own);
}
