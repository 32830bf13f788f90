// The seats of the lobby's form. It changes no choice without saying so.

import { field, fill, html, select } from "./dom.js";
import { bySide } from "./words.js";

const PEOPLE = [
  ["you", "You"],
  ["guest", "A friend, by room code"],
];
const AGENT_NOTES = {
  random: "any legal move",
  heuristic: "rules of thumb",
  search: "looks ahead",
  pretrained_v0: "the first and weakest network",
  pretrained_v1: "an earlier network",
  pretrained: "trained by self-play",
  expert_v0: "looks ahead with the earlier network",
  expert: "trained, looks ahead, and is the strongest",
};

const usualAgent = (agents) => ["heuristic", "search"].find((name) => agents.includes(name)) ?? agents[0];
export const bestAdviser = (agents) => (agents.includes("expert") ? "expert" : usualAgent(agents));

export class Seating {
  /** `chosen` has what the person picked for each seat, and outlives the form. */
  constructor(chosen) {
    Object.assign(this, { chosen, size: 0 });
    this.list = html(".seat-list");
    this.notes = html(".seat-notes", { role: "status" });
    this.element = [this.list, this.notes];
  }

  /** For a table at which these `agents` can play. `absent` says why each other one cannot. A drill is the task of the `drilled` seat. */
  offer(size, { sides, agents, absent }, drilled) {
    Object.assign(this, { size, sides, agents, absent, drilled });
    this.draw();
  }

  /** Where the person's own seat is gone, they take the last. `chosen` stays, for a larger table. */
  get players() {
    const players = Array.from({ length: this.size }, (_, seat) => this.chosen[seat] ?? usualAgent(this.agents));
    return this.chosen.indexOf("you") < this.size || !this.size ? players : players.with(-1, "you");
  }

  get objections() {
    const objection = (player, seat) => Object.hasOwn(this.absent, player) && `${player} cannot take seat ${seat + 1}: it was ${this.absent[player]}. Choose another, or change the table.`;
    return this.players.map(objection).filter(Boolean);
  }

  /** Why the menus lack some agents. One that is chosen has its objection instead. */
  get omissions() {
    const left = Object.keys(this.absent).filter((name) => !this.players.includes(name));
    const sentence = (reason) => {
      const names = left.filter((name) => this.absent[name] === reason);
      return `${new Intl.ListFormat("en-GB").format(names)} ${names.length > 1 ? "are not on offer: they were" : "is not on offer: it was"} ${reason}.`;
    };
    return [...new Set(left.map((name) => this.absent[name]))].map(sentence);
  }

  seatName(seat) {
    const partners = bySide(this.size, this.sides)[seat % this.sides].filter((other) => other !== seat);
    return `Seat ${seat + 1}${partners.map((other) => `, partner of seat ${other + 1}`).join("")}${seat === this.drilled ? ", whose task the drill is" : ""}`;
  }

  set(seat, player) {
    const [shown, own] = [this.players, this.chosen.indexOf("you")];
    if (own >= this.size && (seat === this.size - 1 || player === "you")) delete this.chosen[own];
    else if (player === "you" && own >= 0) this.chosen[own] = shown[seat];
    this.chosen[seat] = player;
    this.draw();
    this.list.querySelectorAll("select")[seat].focus();
  }

  draw() {
    const labelled = (agent) => [agent, AGENT_NOTES[agent] ? `${agent} (${AGENT_NOTES[agent]})` : agent];
    const seatField = (player, seat) => {
      const unfit = Object.hasOwn(this.absent, player);
      const choices = [...PEOPLE, ...this.agents.map(labelled), ...(unfit ? [[player, `${player} (cannot play here)`]] : [])];
      return field(this.seatName(seat), select(choices, player, (picked) => this.set(seat, picked), { name: `seat-${seat}`, "aria-invalid": unfit && "true" }));
    };
    const own = this.chosen.indexOf("you");
    const moved = own >= this.size && html("p", {}, `This table has no seat ${own + 1}, so you have seat ${this.size}.`);
    fill(this.list, this.players.map(seatField));
    fill(this.notes, moved, this.objections.map((text) => html("p.objection", {}, text)), this.omissions.map((text) => html("p.omission.muted", {}, text)));
  }
}
