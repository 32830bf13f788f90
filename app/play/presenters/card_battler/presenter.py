"""Card Battler in the browser."""

import re
from collections.abc import Collection, Hashable

from touchline.envs.card_battler.actions import ACTIONS, SIGNAL_NAMES, SPOT_NAMES
from touchline.envs.card_battler.cards import FORMATIONS, LINE_NAMES, Card
from touchline.envs.card_battler.positions.schema import formation_name
from touchline.envs.card_battler.render import text
from touchline.envs.card_battler.render.drawing import LINE_COLOURS
from touchline.envs.card_battler.state import News, Period, Phase
from touchline.envs.core.compiled.jit import Array
from touchline.envs.core.compiled.record import Event
from touchline.envs.core.game import SeatView
from touchline.envs.core.render.cards import Back
from touchline.play.presenters.base import Json
from touchline.play.presenters.card_battler import cards, questions
from touchline.play.presenters.card_battler.cards import face, foul_on, kinds_in
from touchline.play.presenters.cards import CardPresenter, card, move, panel, pile, zone
from touchline.play.presenters.single_moves import Action

_SHOWS_CARD = (News.PLAYS, News.CONVERTS, News.BUILDS_UP, News.LOSES, News.DISCARDS)
_PARTNERS = "Two against two"
_COUNTS = ("goals", "kicks_scored")
_ASKED_IF_HOLDING = [Phase.HELD, Phase.BUILD_UP, Phase.FOULED]


def _with_teams(words: str) -> str:
    """Partners are known by their colour."""
    for side, name in enumerate(("Red", "Blue")):
        words = words.replace(text.side_name(side, 4), f"Team {name}")
    return words


def _lines(players: Array) -> list[Json]:
    return [
        {"name": name, "colour": colour, "players": int(count)}
        for name, colour, count in zip(LINE_NAMES, LINE_COLOURS, players, strict=True)
    ]


def _team(seat_view: SeatView, place: int) -> list[Json]:
    view = seat_view.view
    label = formation_name(view["formation"][place]) if view["lasting"][place].any() else "Line-up"
    if view["switched"][place]:
        label += f", then {formation_name(view['lasting'][place])}"
    return [
        zone(label, [], "tokens", lines=_lines(view["formation"][place])),
        zone("Bench", cards.bench(seat_view, place), "tokens"),
    ]


def _panel(seat_view: SeatView, place: int) -> Json:
    view, notes = seat_view.view, []
    hand = [face(kind) for kind in kinds_in(view["known"][place])]
    hand += [card(Back())] * (int(view["held"][place]) - len(hand))
    if place == 0 and seat_view.seat is not None:
        hand = cards.hand(seat_view)
    if seat_view.seats == 4:
        signal = text.chosen(view["signal"][place])
        said = [] if signal is None else [f"“{SIGNAL_NAMES[signal]}”"]
        notes = ["leads"] if view["leads"][place] else said
    if place < 2 and (role := text.chosen(view["role"][place])) is not None:
        notes.append(f"midfield {('attacks', 'defends')[role]}")
    if view["peeked"][place]:
        notes.append(f"saw the top {view['peeked'][place]}")
    shows_team = place < 2 and not view["period"][Period.SHOOTOUT]
    zones = _team(seat_view, place) if shows_team else []
    shown = panel(seat_view, place, view["active"][place], notes, hand, zones)
    return {**shown, "partner": place == 2 and seat_view.seat is not None}


def _played(seat_view: SeatView, place: int) -> Json:
    """The cards that a side has on the table. The other side's may be fouled with a click."""
    view, attacking = seat_view.view, seat_view.view["attacking"][place]
    kinds = [kind for group in view["defence"] for kind in kinds_in(group)]
    value = int(view["attack_value" if attacking else "defence_value"])
    if attacking:
        kinds = [Card.COUNTER] * bool(view["countered"]) + kinds_in(view["attack"])
    if view["phase"][Phase.ATTACK if attacking else Phase.DEFEND]:
        kinds += kinds_in(view["batch"])
        value += int(view["batch_value"])
    worth = "Save" if Card.SAVE in kinds else str(value)
    laid = [face(kind, *(foul_on(kind) if place else ())) for kind in kinds]
    label = f"{_with_teams(text.side_at(seat_view, place))}: {'attack' if attacking else 'defence'}"
    return zone(label, laid, value=worth, wide=True)


def _waiting(seat_view: SeatView) -> list[Json]:
    """A build-up card or a Penalty! that has yet to take effect. It is no attack and no defence."""
    view = seat_view.view
    if (place := text.chosen(view["taker"])) is None:
        return []
    build_up = text.chosen(view["build_up"]) if view["phase"][Phase.BUILD_UP] else None
    kind = Card.PENALTY if build_up is None else Card.NUTMEG + build_up
    label = f"{_with_teams(text.side_at(seat_view, place))}: waiting"
    return [zone(label, [face(kind, *(foul_on(kind) if place % 2 else ()))], lit=True)]


def _middle(seat_view: SeatView) -> list[Json]:
    view = seat_view.view
    if view["period"][Period.SHOOTOUT]:
        spots = [
            (move(ACTIONS.place_save + n, f"Save {name}"), move(ACTIONS.kick + n, f"Kick {name}"))
            for n, name in enumerate(SPOT_NAMES)
        ]
        goal = [
            face(Card.SAVE) if save else card(Back(label=name), moves)
            for name, moves, save in zip(SPOT_NAMES, spots, view["save_spot"], strict=True)
        ]
        return [zone("The goal", goal, goal=True)]
    seen = [
        face(int(row.argmax()), move(ACTIONS.keep + depth, "Keep"))
        for depth, row in enumerate(view["top"])
        if row.any()
    ]
    return [
        {**pile("To draw", card(Back()), int(view["drawable"])), "minor": True},
        *([zone("Seen on top", seen)] if seen else []),
        *_waiting(seat_view),
        *(_played(seat_view, place) for place in (0, 1)),
    ]


def _score(seat_view: SeatView, place: int) -> Json:
    view = seat_view.view
    kicks = f"{view['kicks_scored'][place]} of {view['kicks'][place]} kicks"
    return {
        "seat": seat_view.seat_at(place),
        "name": _with_teams(text.side_at(seat_view, place)),
        "goals": int(view["goals"][place]),
        "note": kicks if view["period"][Period.SHOOTOUT] else "",
    }


class CardBattlerPresenter(CardPresenter):
    cover_cards = tuple(map(cards.look, (Card.CATENACCIO, Card.MAESTRO, Card.SCREAMER)))

    def rules(self, general: bool = False) -> dict[str, str]:
        """The rulebook counts seats from 0, and the lobby from 1."""
        rules = super().rules(general)
        if _PARTNERS in rules:
            rules[_PARTNERS] = re.sub(r"\b[0-3]\b", lambda n: str(int(n[0]) + 1), rules[_PARTNERS])
        return rules

    def is_public_stop(self, seat_view: SeatView) -> bool:
        return not seat_view.view["phase"][_ASKED_IF_HOLDING].any()

    def hand(self, seat_view: SeatView) -> list[Json]:
        return cards.hand(seat_view)

    def table(self, seat_view: SeatView) -> Json:
        spent = [
            {**face(kind), "count": int(n)} for kind, n in enumerate(seat_view.view["spent"]) if n
        ]
        return {
            "kind": "cards",
            "status": "Full time" if seat_view.result else text.clock(seat_view),
            "waiting": _with_teams(text.situation(seat_view)),
            "score": [_score(seat_view, place) for place in (0, 1)],
            "seats": [_panel(seat_view, place) for place in range(seat_view.seats)],
            "middle": _middle(seat_view),
            "seen": spent,
        }

    def question(self, seat_view: SeatView, groups: Collection[str]) -> Json:
        view = seat_view.view
        reacting = view["phase"][Phase.HELD : Phase.PENALTY + 1].any() and not view["choice"].any()
        return {"prompt": questions.prompt(seat_view, groups), "window": bool(reacting)}

    def why_not(self, seat_view: SeatView) -> list[str]:
        return [questions.why_not(seat_view, kind) for kind in kinds_in(seat_view.view["hand"])]

    def label(self, seat_view: SeatView, action: int) -> str:
        return questions.label(seat_view, action) or super().label(seat_view, action)

    def goes_on(self, seat_view: SeatView, last_action: Action) -> bool:
        """A batch is one move, and so is a Formation Switch with its formation."""
        laying = seat_view.view["phase"][[Phase.ATTACK, Phase.DEFEND]].any()
        laid = last_action in (*range(ACTIONS.play, ACTIONS.nutmeg), ACTIONS.counter)
        return bool(laying and laid and seat_view.view["laying"]) or last_action == ACTIONS.switch

    def reversible(self, seat_view: SeatView) -> list[Hashable]:
        """The formation, now and after a switch, while nothing else has happened."""
        view = seat_view.view
        moment = tuple(view[key].tobytes() for key in ("hand", "phase", "active"))
        return [(key, view[key][0].tobytes(), moment) for key in ("formation", "lasting")]

    def reason(self, seat_view: SeatView, ending: int) -> str:
        view = seat_view.view
        goals, kicks = ("{}–{}".format(*sorted(view[key][:2])[::-1]) for key in _COUNTS)
        if view["period"][Period.SHOOTOUT]:
            return f"It was level at {goals}, and the shoot-out ended {kicks}."
        return f"It ended {goals}."

    def button(self, seat_view: SeatView, action: int) -> Json:
        if 0 <= (index := action - ACTIONS.formation) < len(FORMATIONS):
            players = FORMATIONS[index]
            return {"action": action, "label": formation_name(players), "lines": _lines(players)}
        main = action in (ACTIONS.launch, ACTIONS.defend)
        return {**super().button(seat_view, action), "main": main}

    def news(self, event: Event) -> Json:
        told: Json = {"text": _with_teams(self.game.narrate(event))}
        if event.kind in _SHOWS_CARD:
            told["card"] = face(event.a)
        elif event.kind == News.FOULS:
            told["card"] = face(Card.FOUL)
        elif event.kind == News.SPENDS:
            told["card"] = cards.bench_card(event.a)
        elif event.kind in (News.SCORES, News.KICKS):
            told["banner"] = "Saved" if event.kind == News.KICKS and event.a == event.b else "Goal!"
            told["scores"] = event.kind == News.SCORES
        elif event.kind == News.PERIOD and event.a != Period.FIRST_HALF:
            told["banner"] = text.PERIOD_NAMES[event.a]
        return told
