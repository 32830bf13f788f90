"""The presenter of a game that has none of its own: its picture, and a button for each move."""

import base64
import io
import re
from collections.abc import Hashable, Sequence
from typing import Any, ClassVar

from numpy.typing import NDArray

from touchline.envs.catalog import distinct_name
from touchline.envs.core import moves
from touchline.envs.core.compiled.record import Event
from touchline.envs.core.game import AnyGame, SeatView
from touchline.envs.core.render.canvas import SEAT_COLOURS
from touchline.envs.core.seat_view import seat_view_of
from touchline.envs.core.text import rulebook
from touchline.play.presenters.single_moves import Action, Part, Records
from touchline.play.requests import Move

Json = dict[str, Any]


class Presenter:
    """Turns a `SeatView` into what the page draws, and what the page sends back into actions.

    In any text, the page puts the player's name in the place of `player_0` and so on.
    """

    controls: ClassVar[dict[str, str]] = {}
    """What a person needs to know besides the rules, by heading."""
    hides_nothing: ClassVar[bool] = False
    has_routine: ClassVar[bool] = False
    """Whether some questions have a `routine` answer, which a person may leave to the page."""

    def __init__(self, game: AnyGame) -> None:
        self.game = game
        self.title = game.title + f" v{game.version}" * (distinct_name(game) != game.name)

    def rules(self, general: bool = False) -> dict[str, str]:
        """By heading, a line a paragraph: under this table's options, or in `general`."""
        sections = rulebook.sections(self.game, general)
        sections.pop(rulebook.MOVES, None)  # the page has buttons for them
        return self.controls | {
            heading: re.sub(r"(?m)^- |`", "", text) for heading, text in sections.items()
        }

    def drill(self, name: str | None = None) -> Json | None:
        """A drill's `title`, `summary` and `seat`; by default those of this table's, if any."""
        if not isinstance(name := name or self.game.config.start, str):
            return None
        drill, title = self.game.drills[name], name.replace("_", " ").capitalize()
        return {"title": title, "summary": drill.summary, "seat": drill.seat}

    def colour(self, seat: int) -> str:
        return SEAT_COLOURS[seat % self.game.config.sides]

    def cover(self) -> Json:
        """The game's picture in the lobby. It must need nothing compiled."""
        return {"kind": "plain"}

    def is_public_stop(self, seat_view: SeatView) -> bool:
        """Whether play passes through the decision of this seat whatever the hands hold.

        Only then may the others see the table. It is false in a window that opens only for a seat
        that holds a reaction, and false is always safe.
        """
        return False

    def table(self, seat_view: SeatView) -> Json:
        return {"kind": "plain", "pictures": [self._picture(seat_view)]}

    def open_table(self, seat_view: SeatView, seats: Sequence[SeatView]) -> Json:
        """A spectator's table with the hands that the `seats` see, where they are no secret."""
        table = self.table(seat_view)
        if table["kind"] == "plain":
            table["pictures"] = [self._picture(view) for view in seats]
        return table

    def _picture(self, seat_view: SeatView) -> Json:
        self.game.draw(seat_view).save(png := io.BytesIO(), "PNG")
        encoded = base64.b64encode(png.getvalue()).decode()
        return {"seat": seat_view.seat, "png": encoded, "text": self.game.describe(seat_view)}

    def news(self, event: Event) -> Json | None:
        """`text`, and perhaps a `card` to show or a `banner`; `None` for what needs no telling.

        A banner with a `reason` ends a part of the game, and play pauses on it. With `scores`, the
        event's side has one more goal.
        """
        return {"text": self.game.narrate(event)}

    def round_end(
        self, before: Records, action: int, after: Records, event: Event
    ) -> Records | None:
        """The table as it lay at this event, to show under a banner that ends a round."""
        return None

    def last_look(self, before: Records, after: Records) -> Records:
        """The table to show once a move has ended the game, if the rules went on to tidy it."""
        return after

    def reason(self, seat_view: SeatView, ending: int) -> str:
        """Why a game that its rules have ended came out as it did."""
        return ""

    def motion(self, before: NDArray[Any], after: NDArray[Any], seat_view: SeatView) -> Json | None:
        """What moves between two records, and for how many `seconds`."""
        return None

    def ask(self, seat_view: SeatView, legal: Sequence[int]) -> Json:
        """The question to the seat that decides."""
        return {"prompt": "", "buttons": [self.button(seat_view, action) for action in legal]}

    def button(self, seat_view: SeatView, action: int) -> Json:
        return {"action": action, "label": self.label(seat_view, action)}

    def label(self, seat_view: SeatView, action: int) -> str:
        name = self.game.action_names[action]
        return name[0].upper() + name[1:]

    def actions(self, seat_view: SeatView, move: Move) -> list[Any]:
        """The decisions that make up a person's move."""
        return [moves.checked_index(self.game, move.action)]

    def bounds(self, records: Records) -> Json | None:
        """Where the rules let a gesture go, if they restrict it. It must give no card away."""
        return None

    def objection(self, records: Records, move: Move) -> Json | None:
        """Why the rules would not play this gesture as it is shown, in its `text`."""
        return None

    def may_take_back(self, seat_view: SeatView) -> bool:
        """Whether the seat's last decision only began a move, and showed nobody anything."""
        return False

    def goes_on(self, seat_view: SeatView, last_action: Action) -> bool:
        """Whether this decision is part of the move that the same seat's last action was."""
        return self.may_take_back(seat_view)

    def time_limit(self, seat_view: SeatView) -> tuple[float, Any] | None:
        """The seconds that a person has for this decision, and the action played after them."""
        return None

    def explain(self, move: Sequence[Part]) -> Json:
        """A whole move's `text`, and what the page marks for it, such as its first `action`."""
        seat = int(move[0].before[0]["seat"])
        first, *later = (
            self.label(seat_view_of(self.game, before, seat), action)
            if isinstance(action, int)
            else moves.action_name(self.game, action)
            for before, action, *_ in move
        )
        text = ", then ".join([first, *(one[0].lower() + one[1:] for one in later)])
        return {"text": text, "action": move[0].action}

    def reversible(self, seat_view: SeatView) -> list[Hashable]:
        """What a seat can change and then change back, which no run of hints should do."""
        return []

    def warm_up(self) -> None:
        """Compile whatever only this presenter uses."""
