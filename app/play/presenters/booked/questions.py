"""What Booked! asks a person: the prompt, the meaning of a pass, and why a card is dimmed."""

from collections.abc import Collection

from touchline.envs.booked.actions import ACTIONS
from touchline.envs.booked.cards import HAND_LIMIT, MAX_PLAYERS, MOVE_NAMES, Move
from touchline.envs.booked.render import text
from touchline.envs.booked.render.text import DecodedView
from touchline.envs.booked.state import Phase
from touchline.envs.core.support.words import counted
from touchline.play.presenters.base import Json

_CANCELS = {
    Move.PLAY_ON: "It cancels only a Tackle or an instant that is waiting.",
    Move.OVERTURNED: "It cancels only a Yellow, a Red or an instant that is waiting.",
}


def question(table: DecodedView, groups: Collection[str]) -> Json:
    prompt = text.prompt(table)
    if table.begun is not None:
        return {"prompt": prompt}
    if table.stack:
        return {
            "prompt": f"{text.pending_in_words(table, table.stack[0])}. {prompt}",
            "window": True,
        }
    if table.phase == Phase.HAND_LIMIT:
        excess = counted(len(table.hand) - HAND_LIMIT, "card")
        return {
            "prompt": f"Discard {excess}, down to the limit of {HAND_LIMIT}. It costs no action."
        }
    if table.phase == Phase.TURN and "draw_deck" in groups and "discard" not in groups:
        return {"prompt": "Two turns have left the deck alone, so you must draw from it."}
    if table.phase == Phase.TURN and table.actions_left:
        return {"prompt": f"{prompt} {counted(table.actions_left, 'action')} left."}
    routine = {Phase.WINDOW: ACTIONS.decline, Phase.TURN: ACTIONS.end_turn}.get(table.phase)
    reacting = table.phase in (Phase.WINDOW, Phase.CALL)
    return {"prompt": prompt, "window": reacting, "routine": None if "call" in groups else routine}


def declining(table: DecodedView) -> str:
    """What the action `pass` means here."""
    if table.stack:
        return f"Pass: allow the {MOVE_NAMES[table.stack[0].move]}"
    if table.phase != Phase.CALL:
        return "Pass: play no instant"
    return "Pass: give up the call" if table.is_viewer(table.on_turn) else "Pass: allow the call"


def why_not(table: DecodedView, card: int) -> str:
    """For a card in hand that has no legal move."""
    kind = card - MAX_PLAYERS
    if table.begun_target is not None:
        nation = table.cards.nations[table.cards.players[table.begun_target].nation]
        return f"Only a player of {nation} can make this Tackle."
    if table.begun is not None:
        return f"First choose the target of your {MOVE_NAMES[table.begun]}."
    if kind in _CANCELS:
        return _CANCELS[Move(kind)]
    if kind == Move.PLAYER_TRANSFER:
        return "No rival has a player." if table.may_start else "You may only cancel a move now."
    if table.phase != Phase.TURN or table.stack:
        return "Only instants can be played now."
    return "You must draw first." if table.actions_left else "You have no action left."
