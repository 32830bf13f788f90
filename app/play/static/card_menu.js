// A card, enlarged: with its moves, or with the reason that it has none.

import { cardElement } from "./cards.js";
import { button, html } from "./dom.js";

const EDGE = 6;

/** Opens beside the `anchor`, and returns a function that closes it. */
export function openMenu(anchor, { card, moves, whyNot, hinted, words, act }) {
  const listening = new AbortController();
  const close = () => {
    listening.abort();
    layer.remove();
  };
  const onkeydown = (event) => {
    if (event.key !== "Escape") return;
    close();
    anchor.focus();
  };
  const entry = ({ action, label }) => button(words(label), () => act(action), action === hinted ? "hinted" : "", { "data-actions": action });
  const entries = moves.map(entry);
  const parts = [card.about && html("p.about", {}, card.about), ...entries, whyNot && html("p.why-not", {}, words(whyNot))].filter(Boolean);
  const beside = parts.length > 0 && html(".entries", {}, parts);
  const settings = { role: "group", "aria-label": anchor.ariaLabel, tabindex: -1, onkeydown };
  const menu = html(".menu", settings, cardElement({ ...card, moves: null, absent: false }, words), beside);
  // On a phone the layer takes the tap that closes the menu, or it would play what lies beneath.
  const layer = html(".menu-layer", { onclick: ({ target }) => target === layer && close() }, menu);
  addEventListener("pointerdown", ({ target }) => layer.contains(target) || close(), { signal: listening.signal });
  anchor.closest(".screen").append(layer);
  const [at, size] = [anchor.getBoundingClientRect(), menu.getBoundingClientRect()];
  const within = (wanted, room) => `${Math.max(Math.min(wanted, room - EDGE), EDGE)}px`;
  menu.style.left = within(at.left + (at.width - size.width) / 2, innerWidth - size.width);
  menu.style.top = within(at.top > size.height + 2 * EDGE ? at.top - size.height - EDGE : at.bottom + EDGE, innerHeight - size.height);
  (menu.querySelector(".hinted") ?? entries[0] ?? menu).focus({ preventScroll: true });
  return close;
}
