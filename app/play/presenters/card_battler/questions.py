"""What Card Battler asks a person: the prompt, the buttons' labels, and why a card is dimmed."""

from collections.abc import Collection
from types import SimpleNamespace

from touchline.envs.card_battler.actions import ACTIONS, SIGNAL_NAMES
from touchline.envs.card_battler.cards import CARD_NAMES, LINE_NAMES, LINE_OF, VAR_CARDS, Card
from touchline.envs.card_battler.render import text
from touchline.envs.card_battler.rules.piles import hand_limit
from touchline.envs.card_battler.state import Choice, Phase
from touchline.envs.core.compiled.layout import View
from touchline.envs.core.game import SeatView
from touchline.envs.core.support.words import counted
from touchline.play.presenters.cards import offering

_CHOICES = {
    Choice.SIGNAL: "Signal to your partner about {play}. The whole table sees it.",
    Choice.SWITCH: "Choose a formation (Defense-Midfield-Attack) for the rest of this turn.",
    Choice.VAR: "Keep one of the cards that VAR shows.",
}
_SITUATIONS = {
    Phase.ATTACK: "Your attack.",
    Phase.DEFEND: "Defend against {attack}: you have {defence} so far.",
    Phase.HELD: "They have {defence} against {attack}.",
    Phase.COUNTER: "You stopped an attack of {attack}.",
    Phase.BUILD_UP: "{situation}.",
    Phase.FOULED: "Your side was fouled.",
    Phase.PENALTY: "Penalty! against you.",
    Phase.DISCARD: "Discard {excess}, down to the hand limit of {limit}.",
    Phase.FORMATION: "Choose your formation (Defense-Midfield-Attack). It caps the cards of each "
    "line that you play at once.",
    Phase.PLACE_SAVE: "Hide your Save behind one of the three cards.",
    Phase.KICK: "Take your kick: one of the three cards hides the Save.",
}
_OFFERS = {
    **dict.fromkeys(("play", "convert"), "lay a card"),
    "nutmeg": "play Nutmeg",
    "tiki_taka": "play Tiki-Taka",
    **dict.fromkeys(("foul", "foul_build_up"), "foul a card"),
    "counter": "send it back with a Counter-Attack",
    "penalty": "play Penalty!",
    **dict.fromkeys(("substitute", "switch", "var"), "use the bench"),
    "launch": "launch",
    "defend": "finish your defence",
    "concede": "concede",
    "end_turn": "end your turn",
}
_DECLINING = {
    Phase.HELD: "Let it stand",
    Phase.COUNTER: "Make no counter",
    Phase.BUILD_UP: "Allow it",
    Phase.FOULED: "Accept the foul",
    Phase.PENALTY: "Leave it to your partner",
}
_ONLY = {
    Card.FOUL: "No card can be fouled now.",
    Card.COUNTER: "It is played just after your defence has held.",
    Card.PENALTY: "It is played just after your side is stopped or fouled.",
}


def phase_of(view: View) -> Phase:
    return Phase(int(view["phase"].argmax()))


def declining(seat_view: SeatView) -> str:
    """What the action `pass` means here."""
    view = seat_view.view
    if (phase := phase_of(view)) in _DECLINING:
        return _DECLINING[phase]
    if seat_view.seats == 4 and not view["laying"]:
        return "Finish preparing"
    if seat_view.seats == 4 and view["leads"][0]:
        return "Hand over to your partner"
    return "Pass and draw" if view["drawable"] else "Pass the turn"


def prompt(seat_view: SeatView, groups: Collection[str]) -> str:
    """It names only the `groups` of actions that are open."""
    view, phase = seat_view.view, phase_of(seat_view.view)
    if (choice := text.chosen(view["choice"])) is not None:
        defence = f"your defence against {view['attack_value']}"
        play = "your attack" if phase == Phase.ATTACK else defence
        return _CHOICES[Choice(choice + 1)].format(play=play)
    limit = hand_limit(SimpleNamespace(seats=seat_view.seats))
    saved = view["defence"][:, Card.SAVE].any() or view["batch"][Card.SAVE]
    situation = _SITUATIONS[phase].format(
        attack=view["attack_value"],
        defence="a Save" if saved else int(view["defence_value"]) + int(view["batch_value"]),
        situation=text.situation(seat_view),
        excess=counted(int(view["held"][0]) - limit, "card"),
        limit=limit,
    )
    if phase in (Phase.ATTACK, Phase.DEFEND) and seat_view.seats == 4 and not view["laying"]:
        situation += " Partners prepare before cards are laid."
    leaving = declining(seat_view)
    offers = _OFFERS | {"decline": leaving[0].lower() + leaving[1:]}
    if phase == Phase.PENALTY:
        offers["play"] = "play your Miraculous Save"
    return f"{situation} {offering(offers, groups)}".strip()


def label(seat_view: SeatView, action: int) -> str | None:
    if action == ACTIONS.decline:
        return declining(seat_view)
    if action == ACTIONS.launch:
        return f"Launch an attack of {seat_view.view['batch_value']}"
    for first, kind in ((ACTIONS.nutmeg, Card.NUTMEG), (ACTIONS.tiki_taka, Card.TIKI_TAKA)):
        if (target := action - first) in (0, 1):
            return f"Play {CARD_NAMES[kind]} on {seat_view.name_at(1 + 2 * target)}"
    if (depth := action - ACTIONS.keep) in range(VAR_CARDS):
        return f"Keep {CARD_NAMES[seat_view.view['top'][depth].argmax()]}"
    if (signal := action - ACTIONS.signal) in range(len(SIGNAL_NAMES)):
        return f"Signal “{SIGNAL_NAMES[signal]}”"
    return "Concede a goal" if action == ACTIONS.concede else None


def why_not(seat_view: SeatView, kind: int) -> str:
    """For a card in hand that has no legal move."""
    view, phase, line = seat_view.view, phase_of(seat_view.view), LINE_OF[kind]
    if view["choice"].any() or phase >= Phase.DISCARD:
        return "No card is played in this decision."
    if not view["formation"][0, line]:
        return f"Your formation has no player in {LINE_NAMES[line]}."
    if kind in _ONLY:
        return _ONLY[Card(kind)]
    if phase not in (Phase.ATTACK, Phase.DEFEND):
        return "It is no answer to this."
    if view["used"][line] >= view["formation"][0, line]:
        return f"You have played as many {LINE_NAMES[line]} cards as you have players there."
    if kind in (Card.NUTMEG, Card.TIKI_TAKA):
        late = view["laying"] or view["held"][1::2].any()
        return "It is played before cards are laid." if late else "No opponent holds a card."
    return _why_not_laid(seat_view, kind, attacking=phase == Phase.ATTACK)


def _why_not_laid(seat_view: SeatView, kind: int, attacking: bool) -> str:
    view = seat_view.view
    if seat_view.seats == 4 and not view["laying"]:
        return "Cards are laid once both partners have prepared."
    if kind == Card.OVERLAP:
        return "It needs a card with a value before it."
    if attacking and view["countered"]:
        return "Only Overlap can raise a counter."
    if kind == Card.SAVE:
        return "A Save only defends."
    if kind in (Card.BOX_TO_BOX, Card.MAESTRO):
        return f"Your midfield is bound to {'defence' if attacking else 'attack'} in this exchange."
    return f"It cannot {'attack' if attacking else 'defend'}, as your Out of Position is spent."
