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
from touchline.envs.card_battler.state import NOBODY, SEATS, Choice, Period, Phase, Role
from touchline.envs.core.compiled.jit import Code, Record
from touchline.envs.core.config import Seat
from touchline.envs.core.errors import quoted, suggestion
from touchline.envs.core.validation import Model, folded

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


class Peek(Model):
    seat: Chair
    cards: int = Field(ge=1, le=VAR_CARDS)


class Position(Model):
    """Every key is optional; docs/card_battler.md gives the meanings and the defaults."""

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
    peek: Peek | None = None
    batch: Batch | None = None
    duel: Duel | None = None
    pause: Pause | None = None
    save: Annotated[int, _one_of("place", SPOT_NAMES)] | None = None


def cards_under(record: Record) -> int:
    """How many cards lie under the Half-Time card."""
    return half_size(record, record.period + 1) if is_first_half(record) else 0


def cards_aside(record: Record) -> int:
    """How many cards extra time leaves unseen."""
    extra = record.period in (Period.EXTRA_FIRST_HALF, Period.EXTRA_SECOND_HALF)
    return half_size(record, Period.SECOND_HALF) if extra else 0


def on_table(record: Record) -> np.ndarray[Any, Any]:
    """By kind, the spent cards that are still in play, which a position does not call discards."""
    counts = np.zeros(len(Card), dtype=np.int64)
    duel = record.duel
    laid = record.batch.cards + duel.attack.astype(np.int64) + duel.defence.sum(axis=0)
    counts[: len(laid)] = laid
    counts[Card.COUNTER] = duel.countered > 0
    counts[Card.PENALTY] = record.phase == Phase.PENALTY
    counts[record.pause.card] += record.phase == Phase.BUILD_UP
    return counts


def _counted(counts: Iterable[int], names: Sequence[str] = CARD_NAMES) -> list[str]:
    return [name for name, count in zip(names, counts, strict=False) for _ in range(count)]


def _given(table: dict[str, Any]) -> dict[str, Any]:
    """A table without the keys that hold nothing."""
    return {key: value for key, value in table.items() if value}


def formation_name(lines: Iterable[int]) -> str:
    return "-".join(map(str, lines))


def _team(record: Record, side: int) -> dict[str, Any]:
    team = record.teams[side]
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
        **({"lead": int(team.lead)} if record.seats == SEATS else {}),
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


def _pause(record: Record) -> dict[str, Any]:
    pause = record.pause
    resumes = {"phase": words(Phase(pause.phase)), "seat": int(pause.seat)}
    if record.phase == Phase.BUILD_UP:
        return {**resumes, "card": CARD_NAMES[pause.card], "victim": int(pause.victim)}
    return {**resumes, "claimant": int(pause.claimant)}


def _cards(record: Record) -> dict[str, Any]:
    seats, drawable = range(record.seats), int(record.drawable)
    pile = [CARD_NAMES[card] for card in record.pile[: record.pile_size][::-1]]
    aside = drawable + cards_under(record)
    known = [
        {"seat": seat, "holder": holder, "cards": _counted(record.known[seat, holder])}
        for seat in seats
        for holder in seats
        if record.known[seat, holder].any()
    ]
    rest = {
        "under_half_time": pile[drawable:aside],
        "set_aside": pile[aside:],
        "discards": _counted(record.spent - on_table(record)),
        "known": known,
        "peek": record.peeked and {"seat": int(record.peeker), "cards": int(record.peeked)},
    }
    return {
        "hands": [_counted(record.hands[seat].cards) for seat in seats],
        "pile": pile[:drawable],
        "drawable": drawable,
        **_given(rest),
    }


def dump(record: Record) -> dict[str, Any]:
    now = {
        "choice": record.choice and words(Choice(record.choice)),
        "played": bool(record.played),
        "last_turn": bool(record.last_turn),
        "batch": _given(_batch(record.batch)),
        "duel": _given(_duel(record.duel)),
        "pause": record.phase in PAUSES and _pause(record),
        "save": record.save_spot and SPOT_NAMES[int(record.save_spot).bit_length() - 1],
    }
    return {
        "period": words(Period(record.period)),
        "phase": words(Phase(record.phase)),
        "to_act": int(record.seat),
        "active": int(record.active),
        "starter": int(record.starter),
        **({} if record.conceded == NOBODY else {"conceded": int(record.conceded)}),
        **_given(now),
        "teams": [_team(record, side) for side in range(2)],
        **({} if record.period == Period.SHOOTOUT else _cards(record)),
    }
