// Shows the page that the address names. A page is told through `signal` when it is left.

import { memory } from "./api.js";
import { toast } from "./dom.js";
import { showJoin } from "./join.js";
import { showLobby } from "./lobby.js";
import { showReplay } from "./replay.js";
import { Room } from "./room.js";

const root = document.getElementById("app");
let visit;

async function route() {
  visit?.abort();
  visit = new AbortController();
  const { signal } = visit;
  const [, page, key, query] = location.hash.match(/^#\/(room|replay)\/([\w-]+)(\?.*)?$/) ?? [];
  document.title = "Touchline";
  if (page === "room" && key !== key.toUpperCase()) return location.replace(`#/room/${key.toUpperCase()}`);
  try {
    if (page === "replay") await showReplay(root, key, new URLSearchParams(query), signal);
    else if (page !== "room") await showLobby(root, signal);
    else if (memory.entry(key) === null) await showJoin(root, key, signal, route);
    else new Room(root, key, signal);
  } catch (failure) {
    if (signal.aborted) return;
    toast(failure.message);
    if (page) location.replace("#");
  }
}

addEventListener("hashchange", route);
route();
