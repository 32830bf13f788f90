// Requests to the server, and what the browser remembers between visits.

async function respond(path, settings) {
  let response;
  try {
    response = await fetch(`/api/${path}`, settings);
  } catch {
    throw new Error("the server does not answer; is touchline play still running?");
  }
  if (response.ok) return response;
  const refusal = await response.json().catch(() => ({ error: response.statusText }));
  throw Object.assign(new Error(refusal.error), { status: response.status });
}

export const get = async (path) => (await respond(path)).json();

/** As a file: JavaScript's numbers would round a replay's seed. */
export const download = async (path) => (await respond(path)).blob();

export async function post(path, body) {
  const sent = body instanceof Blob ? body : JSON.stringify(body);
  return (await respond(path, { method: "POST", body: sent })).json();
}

export async function openReplay(file) {
  location.hash = `#/replay/${(await post("replays", file)).key}`;
}

const ROOMS_KEPT = 8;

export const memory = {
  get name() {
    return localStorage.getItem("name") ?? "";
  },
  set name(name) {
    localStorage.setItem("name", name);
  },
  /** A secret by which a room knows this browser in any tab, even before it has a token. */
  get browser() {
    if (!localStorage.getItem("browser")) localStorage.setItem("browser", crypto.getRandomValues(new Uint32Array(4)).join("-").padEnd(16, "-"));
    return localStorage.getItem("browser");
  },
  /** The rooms for which this browser has a token, newest first. */
  get rooms() {
    return JSON.parse(localStorage.getItem("tables") ?? "[]");
  },
  /** This tab's way into a room: a token, "" for a spectator, or null for none yet. */
  entry: (code) => sessionStorage.getItem(code),
  enter(code, token, title) {
    sessionStorage.setItem(code, token);
    if (!token) return;
    const others = this.rooms.filter((room) => room.code !== code);
    const rooms = [{ code, token, title }, ...others].slice(0, ROOMS_KEPT);
    localStorage.setItem("tables", JSON.stringify(rooms));
  },
  leave: (code) => sessionStorage.removeItem(code),
  /** Something that this tab keeps of a room through a reload. */
  kept: (code, what) => ({
    get: () => JSON.parse(sessionStorage.getItem(`${code} ${what}`)),
    set: (value) => sessionStorage.setItem(`${code} ${what}`, JSON.stringify(value)),
  }),
  forget(code) {
    this.leave(code);
    localStorage.setItem("tables", JSON.stringify(this.rooms.filter((t) => t.code !== code)));
  },
};
