"""The news and a view, in words."""

from collections.abc import Iterable, Sequence

from touchline.envs.card_battler import cards
from touchline.envs.card_battler.actions import SIGNAL_NAMES, SPOT_NAMES
from touchline.envs.card_battler.cards import Card
from touchline.envs.card_battler.positions.schema import formation_name
from touchline.envs.card_battler.state import Choice, News, Period, Phase
from touchline.envs.core.compiled.jit import Array
from touchline.envs.core.compiled.record import Event
from touchline.envs.core.config import seat_name
from touchline.envs.core.game import SeatView

PERIOD_NAMES = (
    "First half",
    "Second half",
    "Extra time, first half",
    "Extra time, second half",
    "Shoot-out",
)
EFFECTS = (
    "2 attack",
    "4 attack",
    "2 defence",
    "4 defence",
    "1 attack or defence",
    "2 attack or defence",
    "doubles the batch",
    "stops any attack",
    "takes a card from a hand",
    "you draw a card, an opponent loses one",
    "negates a card",
    "returns a stopped attack",
    "after a stop or a foul, a goal unless saved",
)
PREPARING = (
    "Partners first prepare in turn (bench cards, Nutmeg, Tiki-Taka, fouls), each until it passes. "
    "Then they lay cards, the lead first."
)
LAYING_FIRST = "You lay cards now. Pass to let your partner add to them and finish."
LAYING_LAST = "Your partner has had its say. You may add cards, and you finish for the side."


def side_name(side: int, seats: int) -> str:
    return seat_name(side) if seats == 2 else f"Team {side}+{side + 2}"


def _cards(count: int) -> str:
    return {0: "nothing", 1: "1 card"}.get(count, f"{count} cards")


def narrate(event: Event, seats: int) -> str:
    kind, seat, a, b = event
    who, side = seat_name(seat), side_name(seat & 1, seats)
    names = [seat_name(other) for other in range(seats)]
    sentences = {
        News.LINES_UP: lambda: f"{side} lines up {cards.FORMATION_NAMES[a]}.",
        News.TURN: lambda: f"{side} starts a turn and draws {_cards(a)}.",
        News.PASSES: lambda: f"{side} passes and draws {_cards(a)}.",
        News.ENDS_TURN: lambda: f"{side} ends the turn without an attack.",
        News.PLAYS: lambda: f"{who} plays {_closed(cards.CARD_NAMES[a])}",
        News.CONVERTS: lambda: f"{who} plays {cards.CARD_NAMES[a]} out of position.",
        News.BUILDS_UP: lambda: f"{who} plays {cards.CARD_NAMES[a]} on {names[b]}.",
        News.TAKES: lambda: f"{who} takes a card from {names[a]}.",
        News.LOSES: lambda: f"{who} loses {_closed(cards.CARD_NAMES[a])}",
        News.FOULS: lambda: f"{who} negates {cards.CARD_NAMES[a]} with a Tactical Foul.",
        News.LAUNCHES: lambda: f"{side} attacks with {a}.",
        News.STOPS: lambda: f"{side} stops the attack.",
        News.SCORES: lambda: f"Goal! {side} makes it {a}-{b}.",
        News.SUBSTITUTES: lambda: "{} moves a player from {} to {}.".format(
            who, *(cards.LINE_NAMES[line] for line in cards.SUBSTITUTIONS[a])
        ),
        News.SWITCHES: lambda: f"{who} switches to {cards.FORMATION_NAMES[a]} for this turn.",
        News.SPENDS: lambda: f"{who} plays {cards.BENCH_NAMES[a]}.",
        News.KEEPS: lambda: f"{who} keeps a card from the top of the pile.",
        News.SIGNALS: lambda: f'{who} signals "{SIGNAL_NAMES[a]}".',
        News.DISCARDS: lambda: f"{who} discards {_closed(cards.CARD_NAMES[a])}",
        News.PERIOD: lambda: f"{PERIOD_NAMES[a]}.",
        News.KICKS: lambda: (
            f"{who} kicks {SPOT_NAMES[a]}: "
            + ("saved." if a == b else f"a goal, with the Save {SPOT_NAMES[b]}.")
        ),
    }
    return sentences[News(kind)]()


def _closed(sentence: str) -> str:
    return sentence if sentence.endswith("!") else f"{sentence}."


def listed(counts: Iterable[int], names: Sequence[str] = cards.CARD_NAMES) -> str:
    pairs = zip(names, counts, strict=False)
    return ", ".join(f"{n} x {name}" if n > 1 else name for name, n in pairs if n) or "none"


def chosen(one_hot: Array) -> int | None:
    return int(one_hot.argmax()) if one_hot.any() else None


def side_at(seat_view: SeatView, place: int) -> str:
    return side_name(seat_view.seat_at(place) & 1, seat_view.seats)


def clock(seat_view: SeatView) -> str:
    view = seat_view.view
    period, left = int(view["period"].argmax()), int(view["drawable"])
    if period == Period.SHOOTOUT or seat_view.result:
        return PERIOD_NAMES[period]
    if left:
        return f"{PERIOD_NAMES[period]}, {_cards(left)} to draw"
    turns = "last turn" if view["last_turn"] else "one more turn after this"
    return f"{PERIOD_NAMES[period]}, drawing stopped, {turns}"


def situation(seat_view: SeatView) -> str:
    """What the table is waiting for."""
    view, phase = seat_view.view, chosen(seat_view.view["phase"])
    if phase is None:
        return "The match is over"
    active, attacking, taking = (
        int(view[key].argmax()) for key in ("active", "attacking", "taker")
    )
    attacker, defender = side_at(seat_view, attacking), side_at(seat_view, attacking + 1)
    choosing = active + int(view["lasting"][active].any())
    holds = view["defence"][0, Card.SAVE] or view["defence_value"] >= view["attack_value"]
    card = cards.CARD_NAMES[Card.NUTMEG + view["build_up"].argmax()]
    victim = seat_view.name_at(int(view["victim"].argmax()))
    return {
        Phase.ATTACK: f"{attacker} {'counters' if view['countered'] else 'may attack'}",
        Phase.DEFEND: f"{defender} defends against {view['attack_value']}",
        Phase.HELD: f"{defender}'s defence {'holds' if holds else 'has been fouled'}",
        Phase.COUNTER: f"{defender} may counter with {view['attack_value']}",
        Phase.BUILD_UP: f"{seat_view.name_at(taking)}'s {card} on {victim} is about to resolve",
        Phase.FOULED: "Your side was fouled, and may play Penalty!",
        Phase.PENALTY: f"{side_at(seat_view, taking + 1)} faces a Penalty!",
        Phase.DISCARD: f"{side_at(seat_view, active)} discards down to the hand limit",
        Phase.FORMATION: f"{side_at(seat_view, choosing)} chooses a formation",
        Phase.PLACE_SAVE: f"{side_at(seat_view, active + 1)} places the Save",
        Phase.KICK: f"{side_at(seat_view, active)} takes a kick",
    }[Phase(phase)]


def _side(seat_view: SeatView, place: int) -> str:
    view = seat_view.view
    notes = [f"goals {view['goals'][place]}"]
    if view["period"][Period.SHOOTOUT]:
        notes.append(f"kicks scored {view['kicks_scored'][place]} of {view['kicks'][place]}")
        return f"{side_at(seat_view, place)}: {'; '.join(notes)}."
    if view["lasting"][place].any():
        notes.append(f"formation {formation_name(view['formation'][place])}")
    if view["switched"][place]:
        notes.append(f"back to {formation_name(view['lasting'][place])} after this turn")
    notes.append(f"bench: {listed(view['bench'][place], cards.BENCH_NAMES)}")
    if (role := chosen(view["role"][place])) is not None:
        notes.append(f"midfield bound to {('attack', 'defence')[role]}")
    if (signal := chosen(view["signal"][place])) is not None:
        notes.append(f'signal "{SIGNAL_NAMES[signal]}"')
    marks = {"started": "started the match", "active": "has the turn", "conceded": "just conceded"}
    notes += [mark for key, mark in marks.items() if view[key][place]]
    return f"{side_at(seat_view, place)}: {'; '.join(notes)}."


def _seat(seat_view: SeatView, place: int) -> str:
    view = seat_view.view
    notes = [f"holds {_cards(int(view['held'][place]))}"]
    if seat_view.seats == 4 and view["leads"][place]:
        notes.append("leads")
    if view["known"][place].any():
        notes.append(f"known to hold {listed(view['known'][place])}")
    if view["exposed"][place].any():
        notes.append(f"knows that you hold {listed(view['exposed'][place])}")
    if view["peeked"][place]:
        notes.append(f"has seen the top {_cards(int(view['peeked'][place]))}")
    return f"  {seat_view.name_at(place)} {_closed('; '.join(notes))}"


def _exchange(seat_view: SeatView) -> list[str]:
    view, lines = seat_view.view, []
    attack = [f"a counter from {view['countered']}"] if view["countered"] else []
    attack += [listed(view["attack"])] if view["attack"].any() else []
    if attack and not view["phase"][Phase.ATTACK]:
        lines.append(_closed(f"Attack {view['attack_value']}: {', '.join(attack)}"))
    if view["defence"].any():
        groups = " + ".join(f"({listed(group)})" for group in view["defence"] if group.any())
        lines.append(f"Defence {view['defence_value']}: {groups}.")
    if view["used"].any():
        used = listed(view["used"], cards.LINE_NAMES)
        converting = "; Out of Position covers it" if view["converting"] else ""
        lines.append(
            f"Batch so far, worth {view['batch_value']}: {listed(view['batch'])}; "
            f"counted against the caps: {used}{converting}."
        )
    if view["foul_run"]:
        lines.append(f"Fouls in this run: {view['foul_run']}.")
    if view["no_counter"]:
        lines.append("No counter can follow in this round.")
    return lines


def order_of_play(seat_view: SeatView) -> list[str]:
    """What the moves alone do not tell: the partners' steps (C27), and what a Save leads to."""
    view, phase = seat_view.view, chosen(seat_view.view["phase"])
    if phase == Phase.PENALTY:
        is_open = view["attack_value"] > 0
        then = "the open attack goes on" if is_open else "the turn ends"
        return [f"Only a Miraculous Save stops it, and then {then}."]
    if seat_view.seats == 2 or phase not in (Phase.ATTACK, Phase.DEFEND) or view["choice"].any():
        return []
    if not view["laying"]:
        return [PREPARING]
    return [LAYING_FIRST if view["leads"][0] else LAYING_LAST]


def _secrets(seat_view: SeatView) -> list[str]:
    view = seat_view.view
    lines = ["Your hand:" if view["hand"].any() else "Your hand is empty."]
    for card, count in enumerate(view["hand"]):
        if count:
            line = cards.LINE_NAMES[cards.LINE_OF[card]]
            lines.append(f"  {count} x {cards.CARD_NAMES[card]} ({line}: {EFFECTS[card]})")
    if top := [cards.CARD_NAMES[row.argmax()] for row in view["top"] if row.any()]:
        lines.append(f"Top of the pile, first card first: {_closed(', '.join(top))}")
    return lines


def describe(seat_view: SeatView) -> str:
    view, shootout = seat_view.view, seat_view.view["period"][Period.SHOOTOUT]
    lines = [f"{clock(seat_view)}. {_closed(situation(seat_view))}"]
    if (choice := chosen(view["choice"])) is not None:
        due = {
            Choice.SIGNAL: "First the second partner signals.",
            Choice.SWITCH: "First the Formation Switch needs a formation.",
            Choice.VAR: "First one of the cards that VAR shows is kept.",
        }
        lines.append(due[Choice(choice + 1)])
    lines += order_of_play(seat_view)
    for side in range(2):
        lines.append(_side(seat_view, side))
        if not shootout:
            lines += [_seat(seat_view, place) for place in range(side, seat_view.seats, 2)]
    if shootout:
        if (spot := chosen(view["save_spot"])) is not None:
            lines.append(f"You placed the Save {SPOT_NAMES[spot]}.")
        return "\n".join(lines)
    lines.append("A formation is Defense-Midfield-Attack: the most cards of each line in a batch.")
    lines += [*_exchange(seat_view), _closed(f"Face up so far: {listed(view['spent'])}")]
    return "\n".join(lines + ([] if seat_view.seat is None else _secrets(seat_view)))
