// A card table: the other seats, the middle, and the viewer's own place.

import { cardElement, cardName, formation } from "./cards.js";
import { button, fill, html, icon } from "./dom.js";
import { glide, measure } from "./glide.js";
import { named, nameOf } from "./words.js";

const CARDS_IN_ONE_ROW = 13;

export class CardTable {
  constructor(seats) {
    this.seats = seats;
    this.element = html(".card-table");
    this.cards = [];
    this.words = (text) => named(seats, text);
  }

  /** `place` names where the cards lie, so that the next table can tell which have moved. */
  row(cards, place, style) {
    const slot = (card) => {
      const element = cardElement(card, this.words);
      this.cards.push({ card, element, place, key: cardName(card).replace(", booked", "") });
      return html("span.slot", {}, element);
    };
    return html(`.cards.${style}.${cards.length > CARDS_IN_ONE_ROW ? "many" : ""}`, { "--cards": cards.length }, cards.map(slot));
  }

  zone(zone, place) {
    const kinds = ["lit", "wide", "goal", "inline"].filter((kind) => zone[kind]).join(".");
    const piled = zone.style === "pile";
    return html(
      `.zone.${zone.style}-zone.${kinds}`,
      { "--depth": piled && Math.min(Math.ceil(zone.size / 8), 5) },
      html(".zone-label", {}, this.words(zone.label), piled && html("b", {}, ` ${zone.size}`)),
      zone.lines ? formation(zone.lines) : this.row(zone.cards, place, zone.style),
      zone.value && zone.cards.length > 0 && html(".value", {}, zone.value),
    );
  }

  panel(panel, table, own) {
    const { seat, stars } = panel;
    const star = (_, index) => html(index < stars[0] ? "span.won" : "span", {}, icon("cup"));
    const cups = stars && (stars[1] > 6 ? `${stars[0]} of ${stars[1]} wins` : Array.from({ length: stars[1] }, star));
    const heading = html(
      ".seat-heading",
      {},
      nameOf(this.seats, seat),
      seat === table.viewer && html("span.you", {}, "you"),
      cups && html("span.cups", { role: "img", "aria-label": `${stars[0]} of ${stars[1]} wins` }, cups),
      html("span.notes", {}, panel.notes.join(" · ")),
    );
    const readable = own && (table.open || table.viewer !== null);
    const style = readable ? "row" : table.open || panel.backs_matter ? "small" : "small.tight";
    return html(
      `section.seat.${own ? "own" : ""}.${panel.active ? "active" : ""}`,
      { "--seat": this.seats[seat].colour, "data-seat": seat },
      heading,
      html(".hand", {}, this.row(panel.hand, `hand ${seat}`, style)),
      html(".zones", {}, panel.zones.map((zone) => this.zone(zone, `seat ${seat}`))),
    );
  }

  draw(table, animated) {
    const before = animated ? measure(this.cards) : [];
    const scrolled = this.element.querySelector(".others")?.scrollTop ?? 0;
    this.cards = [];
    const [own, ...others] = table.seats;
    const seen = table.seen?.length > 0 && this.seenCards(table.seen);
    const alerts = table.alerts?.length > 0 && html(".alerts", {}, table.alerts.map((alert) => html("span", {}, alert)));
    this.element.dataset.seats = table.seats.length;
    fill(
      this.element,
      html(".others", {}, others.map((panel) => this.panel(panel, table, false))),
      html(".middle", {}, table.middle.map((zone) => this.zone(zone, zone.label)), alerts, seen),
      this.panel(own, table, true),
    );
    if (scrolled) this.element.querySelector(".others").scrollTop = scrolled;
    const actor = this.element.querySelector(`[data-seat="${this.actor}"] .hand`);
    if (before.length) glide(before, this.cards, actor, this.element.querySelector(".pile"));
  }

  seenCards(cards) {
    const ontoggle = (event) => (this.seenOpen = event.target.open);
    const list = html(".cards.small.many", {}, cards.map((card) => html("span.slot", {}, cardElement(card))));
    return html("details.seen", { open: this.seenOpen, ontoggle }, html("summary", {}, "Played so far"), list);
  }

  /** New cards come from the hand of whoever made the last news. */
  notice(item) {
    this.actor = item.seat;
  }

  /** Lights the cards with a move among the `legal` actions, until `signal` ends the question. */
  offer(legal, act, signal) {
    for (const { card, element } of this.cards) {
      const moves = (card.moves ?? []).filter((move) => legal.includes(move.action));
      if (!moves.length) continue;
      const choose = () => (moves.length === 1 && !moves[0].confirm ? act(moves[0].action) : this.openMenu(element, moves, act));
      element.disabled = false;
      element.classList.add("legal");
      element.dataset.actions = moves.map((move) => move.action).join(" ");
      element.addEventListener("click", choose, { signal });
    }
    this.element.classList.add("asking");
    addEventListener("pointerdown", (event) => event.target.closest?.(".menu") || this.menu?.remove(), { signal });
    signal.addEventListener("abort", () => {
      this.menu?.remove();
      this.element.classList.remove("asking");
      for (const element of this.element.querySelectorAll(".legal")) {
        element.disabled = true;
        element.classList.remove("legal", "hinted");
        delete element.dataset.actions;
      }
    });
  }

  openMenu(card, moves, act) {
    this.menu?.remove();
    const onkeydown = (event) => {
      if (event.key !== "Escape") return;
      this.menu.remove();
      card.focus();
    };
    const choices = moves.map(({ action, label }) => button(this.words(label), () => act(action), "", { "data-actions": action }));
    this.menu = html(".menu", { role: "group", "aria-label": card.title, onkeydown }, choices);
    this.element.closest(".screen").append(this.menu);
    const [at, size] = [card.getBoundingClientRect(), this.menu.getBoundingClientRect()];
    const left = Math.min(Math.max(at.left + (at.width - size.width) / 2, 6), innerWidth - size.width - 6);
    const top = at.top > size.height + 60 ? at.top - size.height - 8 : at.bottom + 8;
    Object.assign(this.menu.style, { left: `${left}px`, top: `${top}px` });
    choices[0].focus();
  }
}
