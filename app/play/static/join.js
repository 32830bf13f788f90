// What someone sees who comes to a room with its code.

import { get, memory, post } from "./api.js";
import { button, field, fill, html, toast } from "./dom.js";
import { masthead } from "./lobby.js";
import { nameInput, typedName } from "./room_form.js";
import { lineUp } from "./words.js";

/** For someone who types no name. */
function guestName(names) {
  const taken = names.map((name) => name?.toLowerCase());
  return ["Guest", ...names.map((_, index) => `Guest ${index + 2}`)].find((name) => !taken.includes(name.toLowerCase()));
}

function noteFor({ seat, open_seat: open, lost_seat: lost }, names) {
  if (seat !== null) return `You have seat ${seat + 1} here. Another player needs a browser of their own.`;
  if (lost === null) return open !== null && `Seat ${open + 1} is free.`;
  const opened = `Seat ${lost + 1} was opened while you were away`;
  if (open === lost) return `${opened}. It is still free, and you can take it again.`;
  const barred = names.includes(null) && "You have seen its hand, so you can sit again in the next game.";
  return `${opened}, and ${names[lost]} has taken it. ${open !== null ? `Seat ${open + 1} is free.` : barred || "You can watch."}`;
}

export async function showJoin(root, code, signal, goIn) {
  const { title, names, sides } = await get(`rooms/${code}`);
  const { browser } = memory;
  const entrance = await post(`rooms/${code}/entrance`, { browser });
  const [own, maySit] = [entrance.token, entrance.open_seat !== null];
  signal.throwIfAborted();
  const enter = (token) => {
    memory.enter(code, token, title);
    goIn();
  };
  const name = nameInput();
  const onsubmit = (event) => {
    event.preventDefault();
    sit.disabled = true;
    post(`rooms/${code}/join`, { name: typedName(name, guestName(names)), browser }).then(
      ({ token }) => enter(token),
      (failure) => {
        toast(failure.message);
        sit.disabled = false;
      },
    );
  };
  const sit = html("button.button.main.sit", {}, "Take a seat");
  const note = noteFor(entrance, names);
  const form = html(
    "form.box",
    { onsubmit },
    html("h2", {}, `${title}, room ${code}`),
    html("p.muted", {}, lineUp(names.map((each, seat) => each ?? `open seat ${seat + 1}`), sides)),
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
