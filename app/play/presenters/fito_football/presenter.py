"""Fito Football in the browser. Places are in cm, turned so that the viewer attacks right."""

import math
from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from touchline.envs.core.aec import GameEnv
from touchline.envs.core.compiled.bits import members
from touchline.envs.core.compiled.record import Event
from touchline.envs.core.config import seat_name
from touchline.envs.core.game import SeatView, copy_of, record_at
from touchline.envs.core.seat_view import seat_view_of
from touchline.envs.core.support.words import counted
from touchline.envs.fito_football import pitch
from touchline.envs.fito_football.actions import ACTIONS
from touchline.envs.fito_football.game import FitoFootball
from touchline.envs.fito_football.physics.frames import poses
from touchline.envs.fito_football.pitch import DIE, DISKS, HALF_LENGTH, HALF_WIDTH, SQUAD, body_of
from touchline.envs.fito_football.render.text import _PHASE_NOTES, DecodedView, minutes
from touchline.envs.fito_football.rules.continuous import Component
from touchline.envs.fito_football.rules.formations import FORMATIONS
from touchline.envs.fito_football.rules.restarts import OFFENDER_GAP, TAKER_GAP
from touchline.envs.fito_football.rules.shots import last_shot
from touchline.envs.fito_football.rules.turn import may_wait
from touchline.envs.fito_football.state import Ending, News, Phase, Stage, facing, in_words
from touchline.play.presenters.base import Json, Presenter
from touchline.play.presenters.fito_football import legality, moves
from touchline.play.presenters.fito_football.explanations import explained
from touchline.play.presenters.single_moves import Action, Part, Records
from touchline.play.requests import Move

_FRAMES_A_SECOND = 120  # the page draws straight lines between them
_BANNERS = {
    News.GOAL: "Goal!",
    News.OWN_GOAL: "Own goal!",
    News.FOUL: "Foul",
    News.HALF_TIME: "Half time",
}
_MARKINGS = {
    "half_length": HALF_LENGTH,
    "half_width": HALF_WIDTH,
    "half_goal": pitch.HALF_GOAL,
    "small_area": pitch.SMALL_AREA_DEPTH,
    "penalty_area": [pitch.PENALTY_AREA_DEPTH, pitch.PENALTY_AREA_WIDTH],
}


class FitoPresenter(Presenter):
    game: FitoFootball
    hides_nothing = True
    controls: ClassVar = {
        "Flicking": "Press a disk, pull back and let go. Pull further for more power, and strike "
        "off centre for spin. Short of room to pull, click the disk and then pull from anywhere on "
        "the grass. A turn passes when its timer runs out, but the match clock does not count how "
        "long you aim.",
        "By keyboard": "An arrow key takes you to the pitch. There Space picks the next disk, left "
        "and right turn the aim, up and down set the power, and Enter plays. Shift makes the steps "
        "fine. In a set-up, the arrows move the disk.",
    }

    def _read(self, seat_view: SeatView) -> DecodedView:
        return DecodedView.seen_in(seat_view, self.game.config.half_seconds)

    def _piece(self, body: int, spot: Sequence[float] | NDArray[np.float64]) -> Json:
        x, y = (round(float(part), 3) for part in spot)
        piece = {"id": body, "x": x, "y": y, "radius": moves.radius(self.game.config, body)}
        if body == DIE:
            return {**piece, "role": "die"}
        number = pitch.number_of(body)
        role = "keeper" if number == 1 else "defender" if number <= 5 else "attacker"
        return {**piece, "role": role, "seat": pitch.team_of(body), "number": number}

    def cover(self) -> Json:
        pieces = [
            self._piece(body_of(team, number), (way * x, way * y))
            for team, way, name in ((0, 1, "4-3-3"), (1, -1, "diamond"))
            for number, (x, y) in enumerate(FORMATIONS[name], 2)
        ]
        pieces.append(self._piece(DIE, (0, 0)))
        colours = [self.colour(team) for team in range(2)]
        return {"kind": "pitch", "markings": _MARKINGS, "pieces": pieces, "colours": colours}

    def _flicks_left(self, table: DecodedView) -> int:
        config = self.game.config
        return round((config.half_seconds - table.seconds) / config.think_seconds)

    def _clock(self, table: DecodedView) -> str:
        if table.phase is None:
            return "The drill is over" if self.game.drill else "Full time"
        if self.game.drill:
            return f"{counted(self._flicks_left(table), 'flick')} left"
        half_seconds = self.game.config.half_seconds
        return f"Half {table.half}, {minutes(table.seconds)} of {minutes(half_seconds)}"

    def table(self, seat_view: SeatView) -> Json:
        table, config = self._read(seat_view), self.game.config
        pieces, barriers = [self._piece(DIE, table.die)], []
        for team in range(2):
            for number in table.numbers_in_play(team):
                pieces.append(self._piece(body_of(team, number), table.disks[team, number - 1]))
            if table.in_goal[team]:
                keeper = self._piece(body_of(team, 1), table.disks[team, 0])
                pieces.append(keeper)
                line = math.copysign(HALF_LENGTH, keeper["x"])
                radius = config.equipment.barrier_width / 2
                barriers.append({"keeper": keeper["id"], "seat": team, "x": line, "radius": radius})
        to_act = seat_name(table.to_act)
        chosen = table.stage in (Stage.PLACE, Stage.AIM, Stage.POWER)
        return {
            "kind": "pitch",
            "status": self._clock(table),
            "waiting": None if table.phase is None else f"{to_act}: {in_words(table.phase)}",
            "score": [
                {"seat": team, "name": seat_name(team), "goals": table.goals[team]}
                for team in (table.viewer, 1 - table.viewer)
            ],
            "markings": _MARKINGS,
            "pieces": pieces,
            "barriers": barriers,
            "chosen": moves.movable(seat_view, table)[0] if chosen else None,
        }

    def news(self, event: Event) -> Json | None:
        if event.kind == News.PLACE or (event.kind == News.KICK_OFF and self.game.drill):
            return None
        told = {"text": self.game.narrate(event), "banner": _BANNERS.get(News(event.kind))}
        return {**told, "scores": event.kind in (News.GOAL, News.OWN_GOAL)}

    def motion(self, before: NDArray[Any], after: NDArray[Any], seat_view: SeatView) -> Json | None:
        shot = last_shot(record_at(before), record_at(after))
        if shot is None:
            return None
        scene, log = shot
        seconds, turn = float(log["duration"]), facing(record_at(before), seat_view.seat or 0)
        times = np.linspace(0, seconds, 2 + math.ceil(seconds * _FRAMES_A_SECOND))
        frames = (poses(scene, log, times) * (turn, turn, 1, 1)).round(2)
        moved = members(int(log["moved"]) & (DISKS | 1 << DIE))
        return {"seconds": seconds, "paths": {body: frames[:, body].tolist() for body in moved}}

    def _gesture(self, seat_view: SeatView, table: DecodedView) -> tuple[str, Json]:
        if table.phase == Phase.SET_UP:
            disks = [self._piece(body_of(table.viewer, n), (0, 0)) for n in range(2, SQUAD + 1)]
            area = [-HALF_LENGTH, -HALF_WIDTH, 0, HALF_WIDTH]
            presets = [{"name": name, "spots": spots} for name, spots in FORMATIONS.items()]
            gesture: Json = {"kind": "set_up", "disks": disks, "area": area, "presets": presets}
            return "Pick a formation, and drag any disk within your half.", gesture
        pieces, config = moves.movable(seat_view, table), self.game.config
        thrown = pieces == [DIE]
        what = "the die" if thrown else "a disk" if len(pieces) > 1 else f"disk {table.chosen}"
        if moves.is_placing(table):
            gap = OFFENDER_GAP if table.phase == Phase.FOUL else TAKER_GAP
            gap += moves.radius(config, DIE)
            distances = [gap + moves.radius(config, body) for body in pieces]
            gesture = {"kind": "place", "pieces": pieces, "distances": distances}
            return f"Drag {what} to the gold part of the ring round the die.", gesture
        gesture = {"kind": "shot", "pieces": pieces, "spin": not thrown}
        return f"Press {what}, pull back and let go.", gesture

    def ask(self, seat_view: SeatView, legal: Sequence[int]) -> Json:
        table = self._read(seat_view)
        assert table.phase is not None
        words, gesture = self._gesture(seat_view, table)
        note = _PHASE_NOTES.get(table.phase, "")
        prompt = f"{in_words(table.phase).capitalize()}. {words} {note}"
        untimed = self.game.drill and may_wait(table)  # in a match, the timer does the waiting
        buttons = [self.button(seat_view, ACTIONS.wait)] if untimed else []
        return {"prompt": prompt.strip(), "gesture": gesture, "buttons": buttons}

    def actions(self, seat_view: SeatView, move: Move) -> list[Any]:
        wholes = moves.vectors_of(self.game.config, seat_view, move)
        return [moves.offered(whole, self.game.vector or self.game.components) for whole in wholes]

    def bounds(self, records: Records) -> Json | None:
        seat_view = seat_view_of(self.game, records, int(records[0]["seat"]))
        table = self._read(seat_view)
        if table.phase is None or not moves.is_bounded(table):
            return None
        arcs = {body: legality.arcs(records, body) for body in moves.movable(seat_view, table)}
        return {"arcs": arcs, "reason": legality.REASONS[table.phase]}

    def objection(self, records: Records, move: Move) -> Json | None:
        seat_view = seat_view_of(self.game, records, int(records[0]["seat"]))
        table = self._read(seat_view)
        first, *_ = moves.vectors_of(self.game.config, seat_view, move)  # refuses half a gesture
        if move.spots and table.phase == Phase.SET_UP:
            return legality.misplaced(records, move.spots)
        if table.phase is None or move.piece is None or not moves.is_bounded(table):
            return None
        (allowed,) = legality.allows(records, move.piece, [first.vector[Component.AIM]])
        return None if allowed else {"text": legality.REASONS[table.phase]}

    def goes_on(self, seat_view: SeatView, last_action: Action) -> bool:
        """A set-up is one move, and so is a flick. Placing a disk is a move of its own."""
        took_disk = isinstance(last_action, int) and ACTIONS.disk <= last_action < ACTIONS.cut
        return took_disk or self._read(seat_view).stage in (Stage.COLUMN, Stage.ROW, Stage.POWER)

    def last_look(self, before: Records, after: Records) -> Records:
        """A drill ends with the pieces where they stopped, and not set out for a restart."""
        if not self.game.drill or not (shot := last_shot(record_at(before), record_at(after))):
            return after
        (scene, log), shown = shot, copy_of(after)
        (rest,) = poses(scene, log, np.array([log["duration"]]))
        shown["scene"] = scene
        shown["scene"]["x"], shown["scene"]["y"] = rest[:, 0], rest[:, 1]
        return shown

    def reason(self, seat_view: SeatView, ending: int) -> str:
        table, passed = self._read(seat_view), ending == Ending.DRILL_PASSED
        if (drill := self.game.drill) is None:
            return "It ended {}–{}.".format(*sorted(table.goals, reverse=True))
        lead = int(drill.attacker != drill.seat)
        if sum(table.goals) > lead:
            return "The die is in the goal." if passed else "The other team has scored."
        if lead:
            return "The lead has held." if passed else "A foul is no way to keep a lead."
        return "The other team has the die." if self._flicks_left(table) else "There was no goal."

    def time_limit(self, seat_view: SeatView) -> tuple[float, Any] | None:
        """A drill is for practice, and has no timer."""
        table = self._read(seat_view)
        if self.game.drill or table.phase == Phase.SET_UP or moves.is_placing(table):
            return None
        return self.game.config.turn_seconds, moves.vector(wait=1)

    def explain(self, move: Sequence[Part]) -> Json:
        return explained(self.game, move) or super().explain(move)

    def warm_up(self) -> None:
        env = GameEnv(self.game.from_dict({}))
        env.reset(seed=0)
        for _ in range(3):  # two set-ups and a flick
            before = copy_of(env.records)
            env.step(moves.vector())
        last_shot(record_at(before), record_at(env.records))
        legality.arcs(env.records, body_of(int(env.records[0]["seat"]), SQUAD))
