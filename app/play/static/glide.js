// Slides each card from where it lay in the last table.

import { prefersStillness } from "./dom.js";

const TIMING = { duration: 380, easing: "cubic-bezier(.2,.8,.2,1)" };

export function measure(cards) {
  return cards.map(({ key, place, element }) => ({ key, place, box: element.getBoundingClientRect() }));
}

function take(earlier, matches) {
  const index = earlier.findIndex(matches);
  return index < 0 ? null : earlier.splice(index, 1)[0].box;
}

/** A card that was nowhere before comes from the `pile` into a hand, or else from the `hand`. */
export function glide(earlier, cards, hand, pile) {
  if (prefersStillness()) return;
  const now = measure(cards);
  const stayed = now.map((card) => take(earlier, (old) => old.key === card.key && old.place === card.place));
  now.forEach(({ key, place, box }, index) => {
    const moved = stayed[index] ?? take(earlier, (old) => old.key === key);
    const from = moved ?? (place.startsWith("hand") ? pile : hand)?.getBoundingClientRect();
    if (!from) return;
    const dx = from.left + from.width / 2 - (box.left + box.width / 2);
    const dy = from.top + from.height / 2 - (box.top + box.height / 2);
    if (Math.hypot(dx, dy) < 2) return;
    const start = { transform: `translate(${dx}px, ${dy}px)`, opacity: moved ? 1 : 0, offset: 0 };
    cards[index].element.animate([start], TIMING);
  });
}
