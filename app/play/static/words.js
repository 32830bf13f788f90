// The server writes "player_2"; the page shows that seat's name in its colour.

import { html } from "./dom.js";

export function nameOf(seats, seat) {
  return html("b.name", { "--seat": seats[seat].colour, "data-name-of": seat }, seats[seat].name ?? "Open seat");
}

/** With `names`, the text is of the past, and keeps them when a seat changes hands. */
export function named(seats, text, names) {
  const asThen = (seat) => html("b.name", { "--seat": seats[seat].colour }, names[seat]);
  return text.split(/\b(player_\d)\b/).map((part, index) => {
    const seat = index % 2 ? Number(part.at(-1)) : -1;
    return !seats[seat] ? part : names ? asThen(seat) : nameOf(seats, seat);
  });
}

/** The seats of each side. */
export const bySide = (seats, sides) => Array.from({ length: sides }, (_, side) => [...Array(seats).keys()].filter((seat) => seat % sides === side));

export const joined = (parts, between) => parts.flatMap((part) => [between, part]).slice(1);

/** One of `names` for each seat. Partners are named together. */
export function lineUp(names, sides) {
  const teams = bySide(names.length, sides).map((seats) => joined(seats.map((seat) => names[seat]), " and "));
  return joined(teams, sides < names.length ? " against " : " · ");
}

export const percent = (share) => `${Math.round(100 * share)}%`;

export function rulesList(rules, words = String) {
  const entries = Object.entries(rules);
  if (!entries.length) return html("p.muted", {}, "This game has no summary of its rules.");
  const paragraphs = (text) => text.split(/\n+/).map((line) => html("dd", {}, words(line)));
  return html("dl.rules", {}, entries.flatMap(([heading, text]) => [html("dt", {}, heading), ...paragraphs(text)]));
}
