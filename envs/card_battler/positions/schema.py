"""Positions: their format, and a record written out in it."""

from collections.abc import Iterable, Sequence
from typing import Annotated, Any

import numpy as np
from pydantic import BeforeValidator, Field

from touchline.envs.card_battler.actions import SIGNAL_NAMES, SPOT_NAMES
from touchline.envs.card_battler.cards import (
    BENCH_NAMES,
    CARD_NAMES,
    DECK_SIZE,
    FORMATION_NAMES,
    FULL_BENCH,
    LINE_OF,
    PLAYERS,
    VAR_CARDS,
    Card,
    Line,
)
from touchline.envs.card_battler.observation import MOST_ATTACK
from touchline.envs.card_battler.rules.setup import half_size, is_first_half
from touchline.envs.card_battler.rules.shootout import COUNTED_KICKS
from touchline.envs.card_battler.rules.trail import UNSEEN, unpacked
from touchline.envs.card_battler.state import (
    MAX_STEPS,
    NOBODY,
    SEATS,
    Choice,
    Deed,
    Period,
    Phase,
    Role,
)
from touchline.envs.core.compiled.jit import Code, Record, State
from touchline.envs.core.config import Seat
from touchline.envs.core.errors import quoted, suggestion
from touchline.envs.core.support.validation import Model, folded

MOST_GOALS_GIVEN = 40
PAUSES = (Phase.BUILD_UP, Phase.FOULED, Phase.PENALTY)


def words(code: Code) -> str:
    return code.name.lower().replace("_", " ")


def _one_of(what: str, names: Sequence[str]) -> BeforeValidator:
    """Reads a name as its index, in any letter case and with or without its `!`."""
    indices = {folded(name).rstrip("!"): index for index, name in enumerate(names)}

    def index_of(name: object) -> int:
        index = indices.get(folded(name).rstrip("!")) if isinstance(name, str) else None
        if index is None:
            raise ValueError(f"{quoted(name)} is no {what}; {suggestion(str(name), names)}")
        return index

    return BeforeValidator(index_of)


CardName = Annotated[int, _one_of("card", CARD_NAMES)]
Cards = Annotated[tuple[CardName, ...], Field(max_length=DECK_SIZE)]
Laid = Annotated[tuple[CardName, ...], Field(max_length=PLAYERS)]
Formation = Annotated[int, _one_of("formation", FORMATION_NAMES)]
PhaseName = Annotated[int, _one_of("phase", [words(phase) for phase in Phase])]
Side = Annotated[Seat, Field(le=1)]
Chair = Annotated[Seat, Field(lt=SEATS)]


class Team(Model):
    formation: Formation | None = None
    switched_to: Formation | None = None
    bench: list[Annotated[int, _one_of("bench card", BENCH_NAMES)]] | None = Field(
        None, max_length=int(FULL_BENCH.sum())
    )
    goals: int = Field(0, ge=0, le=MOST_GOALS_GIVEN)
    lead: Chair | None = None
    midfield: Annotated[int, _one_of("role", [words(role) for role in Role])] | None = None
    signal: Annotated[int, _one_of("signal", SIGNAL_NAMES)] | None = None
    kicks: int = Field(0, ge=0, le=COUNTED_KICKS)
    kicks_scored: int = Field(0, ge=0, le=COUNTED_KICKS)


class Batch(Model):
    cards: Laid = ()
    build_ups: int = Field(0, ge=0, le=PLAYERS)
    converting: bool = False
    laying: bool = False


class Duel(Model):
    attack: Laid = ()
    defence: tuple[Cards, ...] = Field((), max_length=PLAYERS + 1)
    countered: int = Field(0, ge=0, le=MOST_ATTACK)
    swapped: bool = False
    foul_run: int = Field(0, ge=0, le=PLAYERS)
    no_counter: bool = False


class Pause(Model):
    phase: PhaseName
    seat: Chair
    card: CardName | None = None
    victim: Chair | None = None
    claimant: Side | None = None


class Known(Model):
    seat: Chair
    holder: Chair
    cards: Cards


class TrailStep(Model):
    deed: Annotated[int, _one_of("deed", [words(deed) for deed in Deed])]
    holder: Chair
    by: Chair
    card: CardName | None = None
    held: int = Field(0, ge=0, le=15)


class Peek(Model):
    seat: Chair
    cards: int = Field(ge=1, le=VAR_CARDS)


class Position(Model):
    """Every key is optional; docs/games/card_battler.md gives the meanings and the defaults."""

    period: Annotated[int, _one_of("period", [words(p) for p in Period])] = Period.FIRST_HALF
    phase: PhaseName | None = None
    choice: Annotated[int, _one_of("choice", [words(c) for c in Choice])] = Choice.NONE
    to_act: Chair | None = None
    active: Side | None = None
    starter: Side = 0
    conceded: Side | None = None
    played: bool = False
    last_turn: bool = False
    teams: tuple[Team, Team] | None = None
    hands: list[Cards | None] | None = Field(None, max_length=SEATS)
    pile: Cards = ()
    drawable: int | None = Field(None, ge=0, le=DECK_SIZE)
    under_half_time: Cards = ()
    set_aside: Cards = ()
    discards: Cards = ()
    known: tuple[Known, ...] = Field((), max_length=SEATS * SEATS)
    trail: tuple[TrailStep, ...] | None = Field(None, max_length=MAX_STEPS)
    peek: Peek | None = None
    batch: Batch | None = None
    duel: Duel | None = None
    pause: Pause | None = None
    save: Annotated[int, _one_of("place", SPOT_NAMES)] | None = None


def cards_under(state: State) -> int:
    """How many cards lie under the Half-Time card."""
    return half_size(state, state.period + 1) if is_first_half(state) else 0


def cards_aside(state: State) -> int:
    """How many cards extra time leaves unseen."""
    extra = state.period in (Period.EXTRA_FIRST_HALF, Period.EXTRA_SECOND_HALF)
    return half_size(state, Period.SECOND_HALF) if extra else 0


def cards_in_play(state: State) -> np.ndarray[Any, Any]:
    """By kind, the spent cards that are still in play, which a position does not call discards."""
    counts = np.zeros(len(Card), dtype=np.int64)
    duel = state.duel
    laid = state.batch.cards + duel.attack.astype(np.int64) + duel.defence.sum(axis=0)
    counts[: len(laid)] = laid
    counts[Card.COUNTER] = duel.countered > 0
    counts[Card.PENALTY] = state.phase == Phase.PENALTY
    counts[state.pause.card] += state.phase == Phase.BUILD_UP
    return counts


def _counted(counts: Iterable[int], names: Sequence[str] = CARD_NAMES) -> list[str]:
    return [name for name, count in zip(names, counts, strict=False) for _ in range(count)]


def _given(keys: dict[str, Any]) -> dict[str, Any]:
    """Without the keys that hold nothing."""
    return {key: value for key, value in keys.items() if value}


def formation_name(lines: Iterable[int]) -> str:
    return "-".join(map(str, lines))


def _team(state: State, side: int) -> dict[str, Any]:
    team = state.teams[side]
    now = {
        "switched_to": team.switched and formation_name(team.lines),
        "midfield": team.role.any() and words(Role(team.role.argmax())),
        "signal": team.signal.any() and SIGNAL_NAMES[team.signal.argmax()],
        "kicks": int(team.kicks),
        "kicks_scored": int(team.kicks_scored),
    }
    return {
        "formation": formation_name(team.lasting) if team.lasting.any() else None,
        "bench": _counted(team.bench, BENCH_NAMES),
        "goals": int(team.goals),
        **({"lead": int(team.lead)} if state.seats == SEATS else {}),
        **_given(now),
    }


def _batch(batch: Record) -> dict[str, Any]:
    midfield = batch.cards[LINE_OF[: len(batch.cards)] == Line.MIDFIELD].sum()
    return {
        "cards": _counted(batch.cards),
        "build_ups": int(batch.used[Line.MIDFIELD] - midfield),
        "converting": bool(batch.converting),
        "laying": bool(batch.laying),
    }


def _duel(duel: Record) -> dict[str, Any]:
    return {
        "attack": _counted(duel.attack),
        "defence": [_counted(group) for group in duel.defence if group.any()],
        "countered": int(duel.countered),
        "swapped": bool(duel.swapped),
        "foul_run": int(duel.foul_run),
        "no_counter": bool(duel.no_counter),
    }


def _pause(state: State) -> dict[str, Any]:
    pause = state.pause
    resumes = {"phase": words(Phase(pause.phase)), "seat": int(pause.seat)}
    if state.phase == Phase.BUILD_UP:
        return {**resumes, "card": CARD_NAMES[pause.card], "victim": int(pause.victim)}
    return {**resumes, "claimant": int(pause.claimant)}


def _step(step: int) -> dict[str, Any]:
    deed, holder, other, card, held = unpacked(step)
    name = None if card == UNSEEN else CARD_NAMES[card]
    return {"deed": words(Deed(deed)), "holder": holder, "by": other, "card": name, "held": held}


def _cards(state: State) -> dict[str, Any]:
    seats, drawable = range(state.seats), int(state.drawable)
    pile = [CARD_NAMES[card] for card in state.pile[: state.pile_size][::-1]]
    aside = drawable + cards_under(state)
    known = [
        {"seat": seat, "holder": holder, "cards": _counted(state.known[seat, holder])}
        for seat in seats
        for holder in seats
        if state.known[seat, holder].any()
    ]
    rest = {
        "under_half_time": pile[drawable:aside],
        "set_aside": pile[aside:],
        "discards": _counted(state.spent - cards_in_play(state)),
        "known": known,
        "trail": [_step(step) for step in state.trail[: state.trail_length].tolist()],
        "peek": state.peeked and {"seat": int(state.peeker), "cards": int(state.peeked)},
    }
    return {
        "hands": [_counted(state.hands[seat].cards) for seat in seats],
        "pile": pile[:drawable],
        "drawable": drawable,
        **_given(rest),
    }


def dump(state: State) -> dict[str, Any]:
    now = {
        "choice": state.choice and words(Choice(state.choice)),
        "played": bool(state.played),
        "last_turn": bool(state.last_turn),
        "batch": _given(_batch(state.batch)),
        "duel": _given(_duel(state.duel)),
        "pause": state.phase in PAUSES and _pause(state),
        "save": state.save_spot and SPOT_NAMES[int(state.save_spot).bit_length() - 1],
    }
    return {
        "period": words(Period(state.period)),
        "phase": words(Phase(state.phase)),
        "to_act": int(state.seat),
        "active": int(state.active),
        "starter": int(state.starter),
        **({} if state.conceded == NOBODY else {"conceded": int(state.conceded)}),
        **_given(now),
        "teams": [_team(state, side) for side in range(2)],
        **({} if state.period == Period.SHOOTOUT else _cards(state)),
    }
