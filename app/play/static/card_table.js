// A card table: the other seats, the middle, and the viewer's own place.

import { openMenu } from "./card_menu.js";
import { cardElement, cardName, formation } from "./cards.js";
import { fill, html, icon, isPhone, withScrollCue } from "./dom.js";
import { glide, measure } from "./glide.js";
import { named, nameOf } from "./words.js";

const CARDS_IN_ONE_ROW = 13;
// What a decision is about, the most pressing first.
const AT_STAKE = [".spread .hinted", ".spread .card.lit", ".at-stake", ".others .legal", ".middle .lit", ".pile", ".wide:has(.card)", ".middle"];

export class CardTable {
  constructor(seats) {
    this.seats = seats;
    this.spread = withScrollCue(html(".spread"));
    this.element = html(".card-table");
    new ResizeObserver(() => this.element.matches(".asking") && this.reveal(this.hinted)).observe(this.element);
    this.cards = [];
    this.unfolded = new Set();
    this.words = (text) => named(seats, text);
  }

  /** `place` names where the cards lie, so that the next table can tell which have moved. */
  row(cards, place, style) {
    const slot = (card) => {
      const element = cardElement(card, this.words);
      const shown = { card, element, place, moves: [], title: element.title, key: cardName(card).replace(", booked", "") };
      element.addEventListener("click", () => this.choose(shown));
      this.cards.push(shown);
      return html("span.slot", {}, element);
    };
    return html(`.cards.${style}.${cards.length > CARDS_IN_ONE_ROW ? "many" : ""}`, { "--cards": cards.length }, cards.map(slot));
  }

  zone(zone, place) {
    const kinds = ["lit", "wide", "goal", "inline", "minor", "folds"].filter((kind) => zone[kind]).join(".");
    const piled = zone.style === "pile";
    return html(
      `.zone.${zone.style}-zone.${kinds}`,
      { "--depth": piled && Math.min(Math.ceil(zone.size / 8), 5) },
      html(".zone-label", {}, this.words(zone.label), piled && html("b", {}, ` ${zone.size}`)),
      zone.lines ? formation(zone.lines) : this.row(zone.cards, place, zone.style),
      zone.value && zone.cards.length > 0 && html(".value", {}, zone.value),
    );
  }

  heading({ seat, stars, partner, notes, hand }, table) {
    const star = (_, index) => html(index < stars[0] ? "span.won" : "span", {}, icon("cup"));
    const cups = stars && (stars[1] > 6 ? `${stars[0]} of ${stars[1]} wins` : Array.from({ length: stars[1] }, star));
    const held = hand.reduce((sum, card) => sum + (card.count ?? 1), 0);
    const onclick = ({ target }) => {
      const isUnfolded = target.closest(".seat").classList.toggle("unfolded");
      this.unfolded[isUnfolded ? "add" : "delete"](seat);
    };
    return html(
      ".seat-heading",
      { onclick },
      nameOf(this.seats, seat),
      (seat === table.viewer || partner) && html("span.you", {}, partner ? "partner" : "you"),
      cups && html("span.cups", { role: "img", "aria-label": `${stars[0]} of ${stars[1]} wins` }, cups),
      html("span.notes", {}, [...notes, `${held} card${held === 1 ? "" : "s"}`].join(" · ")),
    );
  }

  panel(panel, table, own) {
    const { seat } = panel;
    const readable = own && (table.open || table.viewer !== null);
    const style = readable ? "row" : table.open || panel.backs_matter ? "small" : "small.tight";
    const kinds = { own, active: panel.active, "at-stake": panel.at_stake, unfolded: this.unfolded.has(seat) };
    return html(
      `section.seat.${Object.keys(kinds).filter((kind) => kinds[kind]).join(".")}`,
      { "--seat": this.seats[seat].colour, "data-seat": seat },
      this.heading(panel, table),
      html(".hand", {}, !own && panel.hand.some((card) => !card.back) && html(".hand-label", {}, "In hand"), this.row(panel.hand, `hand ${seat}`, style)),
      html(".zones", {}, panel.zones.map((zone) => this.zone(zone, `seat ${seat}`))),
    );
  }

  draw(table, animated) {
    const before = animated ? measure(this.cards) : [];
    const scrolling = () => [this.spread, ...this.element.querySelectorAll(".others")];
    const scrolled = scrolling().map((part) => part.scrollTop);
    this.cards = [];
    this.viewer = table.viewer;
    const [own, ...others] = table.seats;
    const seen = table.seen?.length > 0 && this.seenCards(table.seen);
    const alerts = table.alerts?.length > 0 && html(".alerts", {}, table.alerts.map((alert) => html("span", {}, alert)));
    this.element.dataset.seats = table.seats.length;
    fill(
      this.spread,
      withScrollCue(html(".others", {}, others.map((panel) => this.panel(panel, table, false)))),
      html(".middle", {}, table.middle.map((zone) => this.zone(zone, zone.label)), alerts, seen),
    );
    fill(this.element, this.spread, this.panel(own, table, true));
    scrolling().forEach((part, index) => (part.scrollTop = scrolled[index] ?? 0));
    const actor = this.element.querySelector(`[data-seat="${this.actor}"] .hand`);
    if (before.length) glide(before, this.cards, actor, this.element.querySelector(".pile"));
  }

  seenCards(cards) {
    const ontoggle = (event) => (this.seenOpen = event.target.open);
    return html("details.seen", { open: this.seenOpen, ontoggle }, html("summary", {}, "Played so far"), this.row(cards, "seen", "small.many"));
  }

  /** New cards come from the hand of whoever made the last news. */
  notice(item) {
    this.actor = item.seat;
  }

  /** Lights the cards that have a `legal` move, until `signal` ends the question. Those `in_reach` of a button stay bright. */
  offer({ legal, why_not: reasons = [], in_reach: inReach = [] }, act, signal) {
    const { cards } = this;
    this.act = act;
    const hand = cards.filter(({ place }) => place === `hand ${this.viewer}`);
    hand.forEach((shown, index) => (shown.whyNot = reasons[index]));
    for (const index of inReach) hand[index].element.classList.add("in-reach");
    for (const shown of cards) {
      const { card, element, whyNot } = shown;
      shown.moves = (card.moves ?? []).filter((move) => legal.includes(move.action));
      if (whyNot) element.title += `\n${whyNot}`;
      if (!shown.moves.length) continue;
      element.classList.add("legal");
      element.dataset.actions = shown.moves.map((move) => move.action).join(" ");
    }
    this.element.classList.add("asking");
    signal.addEventListener("abort", () => {
      this.closeMenu?.();
      this.hinted = null;
      this.element.classList.remove("asking");
      for (const shown of cards) {
        Object.assign(shown, { moves: [], whyNot: null });
        shown.element.title = shown.title;
        shown.element.classList.remove("legal", "hinted", "in-reach");
        delete shown.element.dataset.actions;
      }
    });
  }

  /** On a phone a card is too small to play unseen, so a tap first enlarges it. */
  choose({ card, element, moves, whyNot }) {
    const isSure = moves.length === 1 && !moves[0].confirm && (!isPhone() || element.closest(".pile, .goal"));
    if (isSure) return this.act(moves[0].action);
    this.closeMenu?.();
    this.closeMenu = openMenu(element, { card, moves, whyNot, hinted: this.hinted, words: this.words, act: this.act });
  }

  /** Scrolls to what is at stake, and to the card of a `hinted` action. */
  reveal(hinted) {
    this.hinted = hinted;
    const parts = [...AT_STAKE.toReversed(), ".own .hinted"].map((selector) => this.element.querySelector(selector));
    for (const part of parts) part?.scrollIntoView({ block: "nearest" });
  }
}
