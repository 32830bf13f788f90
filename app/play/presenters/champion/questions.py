"""What Champion asks a person: the prompt, and why a card is dimmed."""

from collections.abc import Collection

from touchline.envs.champion.render import text
from touchline.envs.champion.state import Phase
from touchline.envs.core.game import SeatView
from touchline.envs.core.support.words import counted
from touchline.play.presenters.base import Json
from touchline.play.presenters.cards import offering

_OFFERS = {
    "play": "play a matching card",
    "place": "place one of your team",
    "offer": "give a player card away",
    "draw": "draw",
    "reshuffle": "reshuffle and draw",
    "decline": "pass",
    "end_turn": "end your turn",
}
# What has happened, and the moves that go by other words then.
_SITUATIONS: dict[Phase, tuple[str, dict[str, str]]] = {
    Phase.TURN: ("", {}),
    Phase.DRAWN: ("You have drawn.", {}),
    Phase.MUST_PLAY: ("You have drawn for the Goooal.", {"draw": "draw one more"}),
    Phase.COMBINE: ("", {"play": "add a card of the same number, team or symbol"}),
    Phase.PLACE: ("", {"place": "place another of your team"}),
    Phase.GIVE: ("", {"offer": "give another player card away"}),
    Phase.ANSWER_REFEREE: (
        "A Referee stops you.",
        {"play": "answer with a Cup", "decline": "lose the turn"},
    ),
    Phase.ANSWER_GOOOAL: (
        "A Goooal against you.",
        {"play": "answer it with a lit card", "draw": "accept it and draw {debt}"},
    ),
}
TO_GIVE = "To give it away, first press the button of the player who gets it."
_NO_MATCH = "It shares no colour, number, team or symbol with the top card."
_WHY_NOT = {
    **dict.fromkeys((Phase.TURN, Phase.DRAWN, Phase.MUST_PLAY), _NO_MATCH),
    Phase.COMBINE: "A further card must share its number, team or symbol with the last one.",
    Phase.PLACE: "After placing, you can only place more of your own team.",
    Phase.GIVE: "After a gift, you can lay no more cards.",
    Phase.ANSWER_REFEREE: "Only a Cup answers a Referee.",
    Phase.ANSWER_GOOOAL: "Only a Goooal, a Goalkeeper or a Cup answers a Goooal.",
}


def phase_of(seat_view: SeatView) -> Phase:
    return Phase(int(seat_view.view["phase"].argmax()))


def question(seat_view: SeatView, groups: Collection[str]) -> Json:
    phase = phase_of(seat_view)
    if phase == Phase.DRAW_DEBT:
        owed = counted(int(seat_view.view["debt"]), "card")
        return {"prompt": f"Draw for the Goooal: {owed} to go."}
    if phase not in _SITUATIONS or "give" in groups:
        duty = (text.task(seat_view) or "").removeprefix("You ")
        return {"prompt": duty[:1].upper() + duty[1:]}
    situation, own_words = _SITUATIONS[phase]
    if phase == Phase.TURN and "play" not in groups:
        situation = "No card of yours matches."
    prompt = f"{situation} {offering(_OFFERS | own_words, groups)}".strip()
    prompt = prompt.format(debt=counted(int(seat_view.view["debt"]), "card"))
    return {"prompt": prompt, "window": phase in (Phase.ANSWER_REFEREE, Phase.ANSWER_GOOOAL)}


def why_not(seat_view: SeatView) -> str:
    """For any card in hand that has no legal move."""
    if seat_view.view["offer"].any():
        return "Only a player card can be given."
    return _WHY_NOT.get(phase_of(seat_view), "No card is played in this decision.")
