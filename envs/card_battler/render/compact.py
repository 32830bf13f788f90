"""A seat's view in few tokens."""

from collections.abc import Iterable, Iterator, Sequence

from touchline.envs.card_battler import cards
from touchline.envs.card_battler.actions import SIGNAL_NAMES, SPOT_NAMES
from touchline.envs.card_battler.positions.schema import formation_name
from touchline.envs.card_battler.render import text
from touchline.envs.card_battler.render.text import chosen
from touchline.envs.card_battler.state import Period, Phase
from touchline.envs.core.game import SeatView

ABBREVIATIONS = {
    text.PREPARING: "Preparing",
    text.LAYING_FIRST: "Laying first",
    text.LAYING_LAST: "Laying last",
    text.side_name(0, 4): "T0",
    text.side_name(1, 4): "T1",
    "starts a turn and draws": "starts, draws",
    "Goal Chance": "Chance",
    "What a Screamer!": "Screamer",
    "Slide Tackle": "Slide",
    "Catenaccio": "Cat",
    "Box-to-Box": "Box",
    "Miraculous Save": "Save",
    "Nutmeg": "Nut",
    "Tiki-Taka": "Tiki",
    "Tactical Foul": "Foul",
    "Counter-Attack": "Counter",
    "Penalty!": "Penalty",
    "Substitution": "Sub",
    "Formation Switch": "Switch",
    "VAR Goal Check": "VAR",
    "Out of Position": "Out",
}
KEY = (
    "`Box*2` is two of that card. A side's line has its goals, its formation as "
    "Defense-Midfield-Attack, and its bench. `mid` is the role that its midfield is bound to, and "
    "`started` marks the side that started the match. A seat is `known` to hold some cards, "
    "`knows` of some of yours, and may have `seen` the top cards of the pile. `Spent` lists all "
    "that has been face up, and `caps` the lines that a batch has used. Empty lists are left out."
)


def _listed(counts: Iterable[int], names: Sequence[str] = cards.CARD_NAMES) -> str:
    pairs = zip(names, map(int, counts), strict=False)
    return " ".join(name + f"*{n}" * (n > 1) for name, n in pairs if n)


def _labelled(lists: dict[str, object]) -> list[str]:
    return [f"{label} {content}" for label, content in lists.items() if content]


def _side(seat_view: SeatView, place: int) -> str:
    view = seat_view.view
    notes = [f"{text.side_at(seat_view, place)}: goals {view['goals'][place]}"]
    if view["period"][Period.SHOOTOUT]:
        return f"{notes[0]}, kicks scored {view['kicks_scored'][place]} of {view['kicks'][place]}"
    if view["lasting"][place].any():
        notes.append(formation_name(view["formation"][place]))
    role, signal = chosen(view["role"][place]), chosen(view["signal"][place])
    notes += _labelled(
        {
            "next turn": view["switched"][place] and formation_name(view["lasting"][place]),
            "bench": _listed(view["bench"][place], cards.BENCH_NAMES),
            "mid": role is not None and ("attack", "defence")[role],
            "signal": signal is not None and f'"{SIGNAL_NAMES[signal]}"',
        }
    )
    marks = {"started": "started", "active": "on turn", "conceded": "just conceded"}
    return ", ".join(notes + [mark for key, mark in marks.items() if view[key][place]])


def _seat(seat_view: SeatView, place: int) -> str:
    view = seat_view.view
    hand = f"{seat_view.name_at(place)} holds {view['held'][place]}"
    notes = [hand if place else f"Hand: {_listed(view['hand']) or 'none'}"]
    notes += ["leads"] if seat_view.seats == 4 and view["leads"][place] else []
    lists = {
        "known": _listed(view["known"][place]),
        "knows": _listed(view["exposed"][place]),
        "seen": view["peeked"][place],
    }
    return ", ".join(notes + _labelled(lists))


def _table(seat_view: SeatView) -> Iterator[str]:
    view = seat_view.view
    attack = [*_labelled({"counter from": view["countered"]}), _listed(view["attack"])]
    if any(attack) and not view["phase"][Phase.ATTACK]:
        yield f"Attack {view['attack_value']}: {', '.join(filter(None, attack))}"
    if view["defence"].any():
        batches = " + ".join(_listed(batch) for batch in view["defence"] if batch.any())
        yield f"Defence {view['defence_value']}: {batches}"
    if view["used"].any():
        batch, used = _listed(view["batch"]) or "none", _listed(view["used"], cards.LINE_NAMES)
        covered = ", out of position" if view["converting"] else ""
        yield f"Batch {view['batch_value']}: {batch}, caps {used}{covered}"
    if view["no_counter"]:
        yield "No counter this round"
    top = ", ".join(_listed(card) for card in view["top"] if card.any())
    yield from _labelled(
        {"Fouls in this run:": view["foul_run"], "Spent:": _listed(view["spent"]), "Pile top:": top}
    )


def describe(seat_view: SeatView) -> str:
    view = seat_view.view
    lines = [f"{text.clock(seat_view)}. {text.situation(seat_view)}"]
    lines += [*text.order_of_play(seat_view), _side(seat_view, 0), _side(seat_view, 1)]
    if not view["period"][Period.SHOOTOUT]:
        lines += _table(seat_view)
        lines += [_seat(seat_view, place) for place in reversed(range(seat_view.seats))]
    elif (spot := chosen(view["save_spot"])) is not None:
        lines.append(f"You placed the Save {SPOT_NAMES[spot]}")
    return "\n".join(lines)
