"""The match as a picture, and a shot as an animation."""

import functools
import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageFilter

from touchline.envs.core.compiled.bits import members
from touchline.envs.core.compiled.jit import Record
from touchline.envs.core.config import seat_name
from touchline.envs.core.game import FRAMES_A_SECOND, SeatView
from touchline.envs.core.render.canvas import (
    GOLD,
    INK,
    MUTED,
    PAPER,
    SEAT_COLOURS,
    Box,
    Canvas,
    Colour,
    Point,
    ink_on,
    mixed,
)
from touchline.envs.fito_football.config import Config
from touchline.envs.fito_football.physics.frames import poses
from touchline.envs.fito_football.pitch import (
    DIE,
    DISKS,
    HALF_GOAL,
    HALF_LENGTH,
    HALF_WIDTH,
    PENALTY_AREA_DEPTH,
    PENALTY_AREA_WIDTH,
    SMALL_AREA_DEPTH,
    barrier_of,
    body_of,
    number_of,
    team_of,
)
from touchline.envs.fito_football.render.text import DecodedView, minutes
from touchline.envs.fito_football.rules.shots import last_shot
from touchline.envs.fito_football.state import Phase, Stage, facing, in_words

PIXELS_A_CM = 5.4
WIDTH, FIELD_HEIGHT = 1000, 660
_GRASS, _GRASS_STRIPE, _SURROUND, _CHALK = "#2f8a4f", "#359457", "#1d5c3a", "#e9f3ea"
_STRIPES, _GOAL_DEPTH, _NET_MESH = 16, 7.0, 1.25
_CIRCLE_RADIUS, _PENALTY_SPOT = 14.0, 17.0  # decoration, in a real pitch's proportions
_LINE = 2
_SPRITE_SCALE = 6


def pixel(x: float, y: float) -> Point:
    return WIDTH / 2 + x * PIXELS_A_CM, FIELD_HEIGHT / 2 - y * PIXELS_A_CM


def _between(x: float, other_x: float, half_height: float, border: float = 0) -> Box:
    left, top = pixel(min(x, other_x), half_height)
    width, height = abs(x - other_x) * PIXELS_A_CM, 2 * half_height * PIXELS_A_CM
    return left - border / 2, top - border / 2, width + border, height + border


def _draw_end(canvas: Canvas, end: int, post_radius: float) -> None:
    line, back = end * HALF_LENGTH, end * (HALF_LENGTH + _GOAL_DEPTH)
    penalty_area = _between(line, line - end * PENALTY_AREA_DEPTH, PENALTY_AREA_WIDTH / 2, _LINE)
    small_area = _between(line, line - end * SMALL_AREA_DEPTH, HALF_GOAL, _LINE)
    canvas.box(penalty_area, None, _CHALK, _LINE)
    canvas.box(small_area, None, _CHALK, _LINE)
    spot, outward = pixel(line - end * _PENALTY_SPOT, 0), 90 + 90 * end
    half_arc = math.degrees(math.acos((PENALTY_AREA_DEPTH - _PENALTY_SPOT) / _CIRCLE_RADIUS))
    canvas.circle(spot, 2.5, _CHALK)
    arc = (outward - half_arc, outward + half_arc)
    canvas.arc(spot, _CIRCLE_RADIUS * PIXELS_A_CM, arc, _CHALK, _LINE)
    for side in (-1, 1):
        start = outward + 45 * (end * -side - 1)
        canvas.arc(pixel(line, side * HALF_WIDTH), 14, (start, start + 90), _CHALK, _LINE)

    canvas.box(_between(line, back, HALF_GOAL, _LINE), "#00000038", _CHALK, 1.5)
    for cord in range(1, round(2 * HALF_GOAL / _NET_MESH)):
        y = cord * _NET_MESH - HALF_GOAL
        canvas.line([pixel(line, y), pixel(back, y)], "#ffffff50", 0.5)
    for cord in range(1, math.ceil(_GOAL_DEPTH / _NET_MESH)):
        x = line + end * cord * _NET_MESH
        canvas.line([pixel(x, -HALF_GOAL), pixel(x, HALF_GOAL)], "#ffffff50", 0.5)
    for side in (-1, 1):
        post = pixel(line, side * (HALF_GOAL + post_radius))
        canvas.circle(post, post_radius * PIXELS_A_CM + 1.5, "#ffffff", INK, 0.5)


@functools.lru_cache(maxsize=4)
def empty_pitch(post_radius: float) -> Image.Image:
    canvas = Canvas(WIDTH, FIELD_HEIGHT, _SURROUND)
    step = 2 * HALF_LENGTH / _STRIPES
    for stripe in range(_STRIPES):
        left = stripe * step - HALF_LENGTH
        canvas.box(_between(left, left + step, HALF_WIDTH), _GRASS_STRIPE if stripe % 2 else _GRASS)
    canvas.box(_between(-HALF_LENGTH, HALF_LENGTH, HALF_WIDTH, _LINE), None, _CHALK, _LINE)
    canvas.line([pixel(0, -HALF_WIDTH), pixel(0, HALF_WIDTH)], _CHALK, _LINE)
    canvas.circle(pixel(0, 0), _CIRCLE_RADIUS * PIXELS_A_CM, None, _CHALK, _LINE)
    canvas.circle(pixel(0, 0), 2.5, _CHALK)
    for end in (-1, 1):
        _draw_end(canvas, end, post_radius)
    return canvas.finished()


@dataclass(frozen=True)
class Sprite:
    colours: Image.Image
    mask: Image.Image

    def paste(self, picture: Image.Image, centre: Point) -> None:
        half = self.mask.width // 2
        picture.paste(self.colours, (round(centre[0]) - half, round(centre[1]) - half), self.mask)


def _square(radius: float, ground: Colour) -> tuple[Canvas, Point]:
    half = math.ceil(radius) + 5  # room for a blur
    return Canvas(2 * half, 2 * half, ground, _SPRITE_SCALE), (half, half)


@functools.lru_cache(maxsize=256)
def blob(radius: float, colour: Colour, opacity: float = 1, ring: float = 0) -> Sprite:
    """A plain circle, or a ring of width `ring`. Sizes are in pixels."""
    stencil, centre = _square(radius, "#000000")
    grey = mixed("#000000", "#ffffff", opacity)
    stencil.circle(centre, radius, None if ring else grey, grey, ring)
    mask = stencil.finished().convert("L")
    return Sprite(Image.new("RGB", mask.size, colour), mask)


@functools.lru_cache(maxsize=256)
def shadow(radius: float) -> Sprite:
    sharp = blob(radius, "#000000", 0.45)
    return Sprite(sharp.colours, sharp.mask.filter(ImageFilter.GaussianBlur(1.5)))


@functools.lru_cache(maxsize=256)
def disk_sprite(radius: float, team: int, number: int) -> Sprite:
    """Attackers are plain, defenders dark with a light rim, and the keeper pale."""
    colour = SEAT_COLOURS[team]
    face, rim = colour, mixed(colour, INK, 0.5)
    if number == 1:
        face, rim = mixed(colour, PAPER, 0.75), colour
    elif number <= 5:
        face, rim = mixed(colour, INK, 0.45), mixed(colour, PAPER, 0.35)
    canvas, centre = _square(radius, rim)
    canvas.circle(centre, radius - 2, face)
    canvas.text(centre, str(number), radius * 1.15, ink_on(face), "mm")
    return Sprite(canvas.finished(), blob(radius, rim).mask)


@functools.lru_cache(maxsize=64)
def die_sprite(side: float) -> Sprite:
    canvas, (middle, _) = _square(side, INK)
    stencil, _ = _square(side, "#000000")
    corner = middle - side / 2
    canvas.box((corner, corner, side, side), "#ffffff", corner=side / 5)
    for pip in (-1, 0, 1):
        canvas.circle((middle + pip * side / 4, middle + pip * side / 4), side / 11, INK)
    stencil.box((corner - 1, corner - 1, side + 2, side + 2), "#ffffff", corner=side / 4)
    return Sprite(canvas.finished(), stencil.finished().convert("L"))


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
        field = empty_pitch(self.kit.post_radius).copy()
        radius = self.kit.barrier_width / 2 * PIXELS_A_CM
        for team, x in guarded_goals.items():
            self._cast_shadow(field, pixel(x, 0), radius, self.kit.barrier_height)
            blob(radius, mixed(SEAT_COLOURS[team], INK, 0.55)).paste(field, pixel(x, 0))
            blob(radius, SEAT_COLOURS[team], ring=2.5).paste(field, pixel(x, 0))
            self.paste(field, _Piece(body_of(team, 1), x, 0))
        return field

    @staticmethod
    def _cast_shadow(
        field: Image.Image, centre: tuple[float, float], radius: float, height: float
    ) -> None:
        length = 1 + 0.7 * height
        shadow(radius).paste(field, (centre[0] + length, centre[1] + length))

    def paste(self, field: Image.Image, piece: _Piece) -> None:
        centre, radius = pixel(piece.x, piece.y), self.radius(piece.body)
        if piece.body == DIE:
            blob(radius + 7, GOLD, 0.3).paste(field, centre)
            self._cast_shadow(field, centre, radius, 3 * piece.height)
            die_sprite(round(2 * radius + min(piece.height, 12) / 2)).paste(field, centre)
            return
        team, number = team_of(piece.body), number_of(piece.body)
        self._cast_shadow(field, centre, radius, self.disks[team][number - 1].height)
        disk_sprite(radius, team, number).paste(field, centre)
        if piece.angle is not None:
            x, y = (radius - 2) * math.cos(piece.angle), (radius - 2) * math.sin(piece.angle)
            blob(1.5, PAPER).paste(field, (centre[0] + x, centre[1] - y))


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


def _framed(
    field: Image.Image, seat_view: SeatView, seen: DecodedView, config: Config
) -> Image.Image:
    clock = f"Half {seen.half}  |  {minutes(seen.seconds)} / {minutes(config.half_seconds)}"
    status = seat_view.result or ""
    if seen.phase is not None:
        status = f"{seat_name(seen.to_act)}: {in_words(seen.phase)}"
    left = seen.viewer if _turn(seat_view, seen) > 0 else 1 - seen.viewer
    picture = Image.new("RGB", (WIDTH, _HEADING + FIELD_HEIGHT + _FOOTER))
    picture.paste(_heading(seen.goals, left, clock, status), (0, 0))
    picture.paste(field, (0, _HEADING))
    picture.paste(_footer(seat_view.news), (0, _HEADING + FIELD_HEIGHT))
    return picture


def _turn(seat_view: SeatView, seen: DecodedView) -> int:
    """A team always attacks to the right, but a spectator sees the teams change ends."""
    return -1 if seat_view.seat is None and seen.half == 2 else 1


def _mark_choice(
    field: Image.Image, seen: DecodedView, piece: _Piece, radius: float, turn: int
) -> None:
    blob(radius + 4, GOLD, ring=2.5).paste(field, pixel(piece.x, piece.y))
    if seen.stage == Stage.POWER:
        for dot in range(1, _AIM_DOTS + 1):
            distance = radius / PIXELS_A_CM + dot * _AIM_DOT_SPACING
            x, y = (piece.x, piece.y) + turn * distance * seen.aim
            blob(2.2, GOLD, 1 - 0.06 * dot).paste(field, pixel(x, y))


def draw(seat_view: SeatView, config: Config) -> Image.Image:
    seen, painter = DecodedView.seen_in(seat_view, config.half_seconds), _Painter(config)
    turn = _turn(seat_view, seen)
    goals = {seen.viewer: -turn * HALF_LENGTH, 1 - seen.viewer: turn * HALF_LENGTH}
    field = painter.pitch({team: x for team, x in goals.items() if seen.in_goal[team]})
    pieces = {
        body_of(team, number): turn * seen.disks[team, number - 1]
        for team in range(2)
        for number in seen.numbers_in_play(team)
    } | {DIE: turn * seen.die}
    for body, spot in pieces.items():
        painter.paste(field, _Piece(body, *spot))
    if seen.phase not in (None, Phase.SET_UP) and seen.stage != Stage.DISK:
        body = DIE if seen.chosen is None else body_of(seen.to_act, seen.chosen)
        _mark_choice(field, seen, _Piece(body, *pieces[body]), painter.radius(body), turn)
    return _framed(field, seat_view, seen, config)


def animate(
    before: Record, after: Record, seat_view: SeatView, config: Config
) -> Iterator[Image.Image]:
    shot = last_shot(before, after)
    if shot is None:
        return
    scene, log = shot
    seen, painter = DecodedView.seen_in(seat_view, config.half_seconds), _Painter(config)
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
        yield _framed(field, seat_view, seen, config)
