// The server writes "player_2"; the page shows that seat's name in its colour.

import { html } from "./dom.js";

export function nameOf(seats, seat) {
  return html("b.name", { "--seat": seats[seat].colour, "data-name-of": seat }, seats[seat].name ?? "Open seat");
}

export function named(seats, text) {
  return text.split(/\b(player_\d)\b/).map((part, index) => {
    const seat = index % 2 ? Number(part.at(-1)) : -1;
    return seats[seat] ? nameOf(seats, seat) : part;
  });
}

export const percent = (share) => `${Math.round(100 * share)}%`;

export function rulesList(rules) {
  const entries = Object.entries(rules);
  if (!entries.length) return html("p.muted", {}, "This game has no summary of its rules.");
  const paragraphs = (text) => text.split(/\n+/).map((line) => html("dd", {}, line));
  return html("dl.rules", {}, entries.flatMap(([heading, text]) => [html("dt", {}, heading), ...paragraphs(text)]));
}
