// What someone sees who comes to a room with its code.

import { get, memory, post } from "./api.js";
import { button, field, fill, html, toast } from "./dom.js";
import { masthead } from "./lobby.js";
import { nameInput, typedName } from "./room_form.js";

export async function showJoin(root, code, signal, goIn) {
  const { title, names } = await get(`rooms/${code}`);
  signal.throwIfAborted();
  const enter = (token) => {
    memory.enter(code, token, title);
    goIn();
  };
  const name = nameInput();
  const onsubmit = (event) => {
    event.preventDefault();
    post(`rooms/${code}/join`, { name: typedName(name, "Guest"), token: own?.token }).then(
      ({ token }) => enter(token),
      (failure) => toast(failure.message),
    );
  };
  const own = memory.rooms.find((room) => room.code === code);
  const free = names.includes(null);
  const form = html(
    "form.box",
    { onsubmit },
    html("h2", {}, `${title}, room ${code}`),
    html("p.muted", {}, names.map((each) => each ?? "an open seat").join(" · ")),
    free && field("Your name", name),
    html(
      ".line",
      {},
      free && html("button.button.main.sit", {}, "Take a seat"),
      own && button("Back to your place", () => enter(own.token), free ? "" : "main"),
      button("Watch", () => enter(""), "watch"),
    ),
  );
  fill(root, html("main.lobby.join", {}, masthead(), form));
}
