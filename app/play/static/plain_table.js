// The table of a game with no presenter: the game's own picture of each view that is shown.

import { fill, html } from "./dom.js";
import { nameOf } from "./words.js";

export class PlainTable {
  constructor(seats) {
    this.seats = seats;
    this.element = html(".plain-table");
  }

  draw({ pictures }) {
    const figure = ({ seat, png, text }) => {
      const caption = seat === null ? "A spectator's view" : ["Seen by ", nameOf(this.seats, seat), ` (player_${seat})`];
      return html("figure", {}, html("figcaption", {}, caption), html("img", { src: `data:image/png;base64,${png}`, alt: text }));
    };
    this.element.style.setProperty("--columns", Math.ceil(Math.sqrt(pictures.length)));
    fill(this.element, pictures.map(figure));
  }
}
