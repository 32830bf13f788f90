// What someone sees who comes to a room with its code.

import { get, memory, post } from "./api.js";
import { button, field, fill, html, toast } from "./dom.js";
import { masthead } from "./lobby.js";
import { nameInput, typedName } from "./room_form.js";

export async function showJoin(root, code, signal, goIn) {
  const { title, names } = await get(`rooms/${code}`);
  const { browser } = memory;
  const { seat, token: own, may_sit: maySit } = await post(`rooms/${code}/entrance`, { browser });
  signal.throwIfAborted();
  const enter = (token) => {
    memory.enter(code, token, title);
    goIn();
  };
  const name = nameInput();
  const onsubmit = (event) => {
    event.preventDefault();
    sit.disabled = true;
    post(`rooms/${code}/join`, { name: typedName(name, "Guest"), browser }).then(
      ({ token }) => enter(token),
      (failure) => {
        toast(failure.message);
        sit.disabled = false;
      },
    );
  };
  const sit = html("button.button.main.sit", {}, "Take a seat");
  const barred = names.includes(null) && !maySit && "You have seen another seat's hand, so you can sit again in the next game.";
  const note = seat === null ? barred : `You have seat ${seat + 1} here. Another player needs a browser of their own.`;
  const form = html(
    "form.box",
    { onsubmit },
    html("h2", {}, `${title}, room ${code}`),
    html("p.muted", {}, names.map((each) => each ?? "an open seat").join(" · ")),
    note && html("p.note", {}, note),
    maySit && field("Your name", name),
    html(
      ".line",
      {},
      maySit && sit,
      own && button("Back to your place", () => enter(own), maySit ? "return" : "main.return"),
      button("Watch", () => enter(""), "watch"),
    ),
  );
  fill(root, html("main.lobby.join", {}, masthead(), form));
}
