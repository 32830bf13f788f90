"""Card Battler's cards in the browser, and what a click on each does."""

from dataclasses import replace

from touchline.envs.card_battler.actions import ACTIONS
from touchline.envs.card_battler.cards import (
    BATCH_KINDS,
    BENCH_NAMES,
    CARD_NAMES,
    LINE_NAMES,
    SUBSTITUTIONS,
    Bench,
    Card,
)
from touchline.envs.card_battler.render.drawing import FACES
from touchline.envs.card_battler.render.text import EFFECTS
from touchline.envs.core.compiled.jit import Array
from touchline.envs.core.game import SeatView
from touchline.envs.core.render.cards import Face
from touchline.play.presenters.base import Json
from touchline.play.presenters.cards import card, move

_SHORT_EFFECTS = {Card.TIKI_TAKA: "draw one, they lose one", Card.PENALTY: "a goal, unless saved"}
# The icon, the effect in brief, and the effect in full.
_BENCH = {
    Bench.SUBSTITUTION: (
        "swap",
        "moves one player",
        "Moves one player to another line, for good.",
    ),
    Bench.SWITCH: (
        "shirt",
        "any formation, one turn",
        "Gives any formation for the rest of this turn.",
    ),
    Bench.VAR: (
        "eye",
        "see three, keep one",
        "In defence: look at the top three cards of the pile, and keep one.",
    ),
    Bench.OUT_OF_POSITION: (
        "arrow",
        "cards swap roles",
        "For one batch, Defense cards may attack or Attack cards may defend. To use it, choose "
        "such a card in your hand.",
    ),
}


def look(kind: int) -> Face:
    effect = _SHORT_EFFECTS.get(Card(kind), EFFECTS[kind])
    return replace(FACES[kind], title=CARD_NAMES[kind], footer=effect)


def face(kind: int, *moves: Json) -> Json:
    return card(look(kind), moves)


def kinds_in(counts: Array) -> list[int]:
    return [kind for kind, count in enumerate(counts) for _ in range(count)]


def foul_on(kind: int) -> list[Json]:
    """The Tactical Foul that hits a card of this kind, if any can."""
    label = f"Foul {CARD_NAMES[kind]}"
    if kind < Card.SAVE:
        return [move(ACTIONS.foul + kind, label, confirm=True)]
    if kind in (Card.NUTMEG, Card.TIKI_TAKA):
        return [move(ACTIONS.foul_build_up + kind - Card.NUTMEG, label, confirm=True)]
    return []


def _uses(seat_view: SeatView, kind: int) -> list[Json]:
    if kind < BATCH_KINDS:
        converted = move(ACTIONS.convert + kind, "Play with Out of Position", confirm=True)
        return [move(ACTIONS.play + kind, "Play"), *[converted] * (kind < Card.BOX_TO_BOX)]
    if kind == Card.FOUL:
        return [foul for target in Card for foul in foul_on(target)]
    if kind in (Card.NUTMEG, Card.TIKI_TAKA):
        first = ACTIONS.nutmeg if kind == Card.NUTMEG else ACTIONS.tiki_taka
        return [
            move(first + target, f"Play on {seat_view.name_at(1 + 2 * target)}")
            for target in range(seat_view.seats // 2)
        ]
    return [move(ACTIONS.counter if kind == Card.COUNTER else ACTIONS.penalty, "Play")]


def hand(seat_view: SeatView) -> list[Json]:
    return [
        face(kind, *_uses(seat_view, kind), move(ACTIONS.discard + kind, "Discard"))
        for kind in kinds_in(seat_view.view["hand"])
    ]


def bench_card(kind: int, *moves: Json) -> Json:
    icon, footer, about = _BENCH[Bench(kind)]
    return card(Face(BENCH_NAMES[kind], "#3d4c5c", icon, footer=footer), moves, about=about)


def bench(seat_view: SeatView, place: int) -> list[Json]:
    """Out of Position has no move of its own: the first card that it converts spends it."""
    substitutions = [
        move(ACTIONS.substitute + index, f"{LINE_NAMES[old]} to {LINE_NAMES[new]}", confirm=True)
        for index, (old, new) in enumerate(SUBSTITUTIONS)
    ]
    uses = {
        Bench.SUBSTITUTION: substitutions,
        Bench.SWITCH: [move(ACTIONS.switch, "Change formation for this turn", confirm=True)],
        Bench.VAR: [move(ACTIONS.var, "See the top cards and keep one", confirm=True)],
    }
    own = uses if place == 0 else {}
    return [
        {**bench_card(kind, *own.get(kind, ())), "count": int(left), "absent": not left}
        for kind, left in zip(Bench, seat_view.view["bench"][place], strict=True)
    ]
