// One card, as the server describes it. The style sheet sizes it to where it lies.

import { html, icon } from "./dom.js";

export const cardName = (card) => card.name ?? card.title ?? `${card.label ?? ""} card back`.trim();

function face(card, words) {
  return [
    html("span.art", {}, html("span.corner", {}, card.corner), icon(card.icon)),
    html("span.caption", {}, html("span.title", {}, card.title), card.footer && html("span.footer", {}, words(card.footer))),
    card.marker && html("span.marker", { "--marker": card.marker }),
  ];
}

/** A card that may come to have a legal move is a button. */
export function cardElement(card, words = String) {
  const kinds = ["back", "lit", "absent"].filter((kind) => card[kind]).join(".");
  const name = cardName(card) + (card.count > 1 ? ` ×${card.count}` : "");
  const role = card.moves ? { type: "button" } : { role: "img" };
  return html(
    `${card.moves ? "button" : "span"}.card.${kinds}`,
    { ...role, "--colour": card.colour, "--ink": card.ink, "aria-label": name, title: card.about ? `${name}: ${card.about}` : name },
    card.back ? html("span.art", {}, card.label && html("span.label", { "data-initial": [...card.label][0] }, card.label)) : face(card, words),
    card.count > 1 && html("span.count", {}, `×${card.count}`),
  );
}

/** Players standing in lines, as on a coach's board. A phone shows each line's initial and number. */
export function formation(lines) {
  const line = ({ name, colour, players }) =>
    html("span.formation-line", { "--colour": colour, title: `${name}: ${players}` }, html("b", {}, `${name[0]}${players}`), Array.from({ length: players }, () => icon("shirt")));
  return html("span.formation", { role: "img", "aria-label": lines.map(({ name, players }) => `${name} ${players}`).join(", ") }, lines.map(line));
}
