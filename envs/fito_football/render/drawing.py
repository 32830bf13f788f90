"""The match as a picture, and a shot as an animation."""

import functools
import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from PIL import Image

from touchline.envs.core.compiled.bits import members
from touchline.envs.core.compiled.jit import Record
from touchline.envs.core.config import seat_name
from touchline.envs.core.game import FRAMES_A_SECOND, SeatView
from touchline.envs.core.render.canvas import GOLD, INK, MUTED, PAPER, SEAT_COLOURS, Canvas, mixed
from touchline.envs.fito_football.config import Config
from touchline.envs.fito_football.physics.frames import poses
from touchline.envs.fito_football.pitch import (
    DIE,
    DISKS,
    HALF_LENGTH,
    barrier_of,
    body_of,
    number_of,
    team_of,
)
from touchline.envs.fito_football.render import artwork
from touchline.envs.fito_football.render.artwork import FIELD_HEIGHT, PIXELS_A_CM, WIDTH, pixel
from touchline.envs.fito_football.render.last_shot import last_shot
from touchline.envs.fito_football.render.table import Table, minutes
from touchline.envs.fito_football.state import Phase, Stage, facing, in_words

_HEADING, _FOOTER = 52, 48
_DIE_ENLARGED = 1.5  # at its true size the die is hard to find
_AIM_DOTS, _AIM_DOT_SPACING = 12, 2.2
_FRAMES_AT_REST = 4


@dataclass(frozen=True)
class _Piece:
    """A disk or the die, in cm, as the picture is turned."""

    body: int
    x: float
    y: float
    height: float = 0.0
    angle: float | None = None
    """How far it has spun, if it is on the move."""


class _Painter:
    """Pastes pieces of the sizes that the options give."""

    def __init__(self, config: Config) -> None:
        self.kit = config.equipment
        self.disks = (config.squad_0.disks(), config.squad_1.disks())

    def radius(self, body: int) -> float:
        """In pixels."""
        if body == DIE:
            return self.kit.die_radius * PIXELS_A_CM * _DIE_ENLARGED
        return self.disks[team_of(body)][number_of(body) - 1].width / 2 * PIXELS_A_CM

    def pitch(self, guarded_goals: dict[int, float]) -> Image.Image:
        """`guarded_goals` has the x of the goal line for each team whose keeper is in goal."""
        field = artwork.empty_pitch(self.kit.post_radius).copy()
        radius = self.kit.barrier_width / 2 * PIXELS_A_CM
        for team, x in guarded_goals.items():
            self._cast_shadow(field, pixel(x, 0), radius, self.kit.barrier_height)
            artwork.blob(radius, mixed(SEAT_COLOURS[team], INK, 0.55)).paste(field, pixel(x, 0))
            artwork.blob(radius, SEAT_COLOURS[team], ring=2.5).paste(field, pixel(x, 0))
            self.paste(field, _Piece(body_of(team, 1), x, 0))
        return field

    @staticmethod
    def _cast_shadow(
        field: Image.Image, centre: tuple[float, float], radius: float, height: float
    ) -> None:
        length = 1 + 0.7 * height
        artwork.shadow(radius).paste(field, (centre[0] + length, centre[1] + length))

    def paste(self, field: Image.Image, piece: _Piece) -> None:
        centre, radius = pixel(piece.x, piece.y), self.radius(piece.body)
        if piece.body == DIE:
            artwork.blob(radius + 7, GOLD, 0.3).paste(field, centre)
            self._cast_shadow(field, centre, radius, 3 * piece.height)
            artwork.die(round(2 * radius + min(piece.height, 12) / 2)).paste(field, centre)
            return
        team, number = team_of(piece.body), number_of(piece.body)
        self._cast_shadow(field, centre, radius, self.disks[team][number - 1].height)
        artwork.disk(radius, team, number).paste(field, centre)
        if piece.angle is not None:
            x, y = (radius - 2) * math.cos(piece.angle), (radius - 2) * math.sin(piece.angle)
            artwork.blob(1.5, PAPER).paste(field, (centre[0] + x, centre[1] - y))


@functools.lru_cache(maxsize=8)
def _heading(goals: tuple[int, ...], left: int, clock: str, status: str) -> Image.Image:
    """The score, with each team on the side that it defends."""
    canvas, middle = Canvas(WIDTH, _HEADING), _HEADING / 2
    canvas.box((WIDTH / 2 - 54, 8, 108, _HEADING - 16), "#ffffff18", corner=8)
    score = f"{goals[left]} : {goals[1 - left]}"
    canvas.text((WIDTH / 2, middle), score, 26, PAPER, "mm", fit=100)
    for team, side, anchor in ((left, -1, "rm"), (1 - left, 1, "lm")):
        canvas.circle((WIDTH / 2 + side * 74, middle), 8, SEAT_COLOURS[team], PAPER)
        canvas.text((WIDTH / 2 + side * 90, middle), seat_name(team), 18, PAPER, anchor)
    canvas.text((16, middle), clock, 18, PAPER)
    canvas.text((WIDTH - 16, middle), status, 17, GOLD, "rm", fit=300)
    return canvas.finished()


@functools.lru_cache(maxsize=8)
def _footer(news: tuple[str, ...]) -> Image.Image:
    canvas = Canvas(WIDTH, _FOOTER)
    canvas.text((16, 14), "  ".join(news[-5:-2]), 13, MUTED, fit=WIDTH - 32)
    canvas.text((16, 33), "  ".join(news[-2:]), 16, PAPER, fit=WIDTH - 32)
    return canvas.finished()


def _framed(field: Image.Image, seat_view: SeatView, table: Table, config: Config) -> Image.Image:
    clock = f"Half {table.half}  |  {minutes(table.seconds)} / {minutes(config.half_seconds)}"
    status = seat_view.result or ""
    if table.phase is not None:
        status = f"{seat_name(table.to_act)}: {in_words(table.phase)}"
    left = table.viewer if _turn(seat_view, table) > 0 else 1 - table.viewer
    picture = Image.new("RGB", (WIDTH, _HEADING + FIELD_HEIGHT + _FOOTER))
    picture.paste(_heading(table.goals, left, clock, status), (0, 0))
    picture.paste(field, (0, _HEADING))
    picture.paste(_footer(seat_view.news), (0, _HEADING + FIELD_HEIGHT))
    return picture


def _turn(seat_view: SeatView, table: Table) -> int:
    """A team always attacks to the right, but a spectator sees the teams change ends."""
    return -1 if seat_view.seat is None and table.half == 2 else 1


def _mark_choice(field: Image.Image, table: Table, piece: _Piece, radius: float, turn: int) -> None:
    artwork.blob(radius + 4, GOLD, ring=2.5).paste(field, pixel(piece.x, piece.y))
    if table.stage == Stage.POWER:
        for dot in range(1, _AIM_DOTS + 1):
            distance = radius / PIXELS_A_CM + dot * _AIM_DOT_SPACING
            x, y = (piece.x, piece.y) + turn * distance * table.aim
            artwork.blob(2.2, GOLD, 1 - 0.06 * dot).paste(field, pixel(x, y))


def draw(seat_view: SeatView, config: Config) -> Image.Image:
    table, painter = Table.seen_in(seat_view, config.half_seconds), _Painter(config)
    turn = _turn(seat_view, table)
    goals = {table.viewer: -turn * HALF_LENGTH, 1 - table.viewer: turn * HALF_LENGTH}
    field = painter.pitch({team: x for team, x in goals.items() if table.in_goal[team]})
    pieces = {
        body_of(team, number): turn * table.disks[team, number - 1]
        for team in range(2)
        for number in table.numbers_on_table(team)
    } | {DIE: turn * table.die}
    for body, spot in pieces.items():
        painter.paste(field, _Piece(body, *spot))
    if table.phase not in (None, Phase.SET_UP) and table.stage != Stage.DISK:
        body = DIE if table.chosen is None else body_of(table.to_act, table.chosen)
        _mark_choice(field, table, _Piece(body, *pieces[body]), painter.radius(body), turn)
    return _framed(field, seat_view, table, config)


def animate(
    before: Record, after: Record, seat_view: SeatView, config: Config
) -> Iterator[Image.Image]:
    shot = last_shot(before, after)
    if shot is None:
        return
    scene, log = shot
    table, painter = Table.seen_in(seat_view, config.half_seconds), _Painter(config)
    turn = 1.0 if seat_view.seat is None else facing(before, seat_view.seat)
    present, moved = int(scene["present"]), int(log["moved"]) | 1 << DIE
    guarded = [team for team in range(2) if present >> barrier_of(team) & 1]
    still = painter.pitch({team: turn * scene["x"][barrier_of(team)] for team in guarded})
    for body in members(present & DISKS & ~moved):
        painter.paste(still, _Piece(body, turn * scene["x"][body], turn * scene["y"][body]))
    frames = math.ceil(log["duration"] * FRAMES_A_SECOND) + _FRAMES_AT_REST
    for pose in poses(scene, log, np.arange(frames) / FRAMES_A_SECOND):
        field = still.copy()
        for body in members(moved & (DISKS | 1 << DIE)):
            x, y, height, angle = pose[body]
            painter.paste(field, _Piece(body, turn * x, turn * y, height, angle))
        yield _framed(field, seat_view, table, config)
