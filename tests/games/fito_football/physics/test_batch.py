"""The Python interface, and what it refuses."""

import math
import re
from pathlib import Path

import numpy as np
import pytest

from touchline.envs.fito_football.physics.batch import MAX_SCENES, flick_scenes, make_scenes
from touchline.envs.fito_football.physics.frames import poses
from touchline.envs.fito_football.physics.scene import FIXED, MAX_BODIES, SCENE

pytestmark = pytest.mark.slow

GOOD = {"positions": [[0, 0], [9, 0], [30, 0]], "radius": 2, "mass": [9, 9, FIXED]}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"positions": [[0, 0], [9, math.nan], [30, 0]]}, r"y must .* not nan \(scene 0, body 1\)"),
        ({"positions": [[0, 0], [3, 0], [30, 0]]}, "bodies 0 and 1 of scene 0 overlap by 1 cm"),
        ({"positions": [[0, 0, 0]]}, r"positions must have shape .* not \(1, 3\)"),
        ({"positions": [[0, 0], [1]]}, "rows of one length"),
        ({"positions": np.zeros((33, 2))}, "33 bodies are too many: the limit is 32"),
        ({"positions": np.broadcast_to(0.0, (10**9, 3, 2))}, "scenes are too many"),
        ({"radius": [1, 2]}, r"radius has shape \(2,\), which does not fit \(1, 3\)"),
        ({"radius": 0}, "radius must be from"),
        ({"radius": "2"}, "radius must hold numbers"),
        ({"mass": -FIXED}, "mass must be from"),
        ({"mass": 1e300}, "mass must be from"),
        ({"height": math.nan}, "height must be from"),
        ({"bevel": 91}, "bevel must be from 1 to 90, not 91"),
        ({"noisy": [0, 1, 2]}, "noisy must hold true or false"),
        ({"liftable": [True, True, False]}, "liftable bodies must be from 0 to 1, not 2"),
        ({"liftable": [False, False, True]}, "body 2 of scene 0 cannot be both"),
        ({"bounds": (0, 0, 0, 1)}, "bounds must be"),
        ({"bounds": (0, 1, 0, math.nan)}, "bounds must be"),
        ({"deceleration": 0}, "deceleration must be from"),
        ({"restitution": 1.1}, "restitution must be from 0 to 1, not 1.1"),
    ],
)
def test_a_bad_scene_is_refused_with_the_cause(change, message):
    with pytest.raises(ValueError, match=message):
        make_scenes(**GOOD | change)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"body": 2}, "body 2 of scene 0 is fixed"),
        ({"body": 3}, "body 3 of scene 0 is absent"),
        ({"body": -1}, "body must be from 0 to 31, not -1"),
        ({"body": 0.5}, "body must hold whole numbers"),
        ({"velocity": 100}, "velocity must have shape"),
        ({"velocity": [[1, 0], [2, 0]]}, "velocity has shape"),
        ({"velocity": (math.nan, 0)}, "speed must be from"),
        ({"velocity": (1.7e308, 1.7e308)}, "speed must be from"),
        ({"spin": math.inf}, "spin must be from"),
        ({"seed": -1}, "seed must be a whole number"),
        ({"event_cap": 255}, "event_cap must be a whole number from 1 to 254"),
        ({"scenes": np.zeros(3)}, "array of SCENE"),
        ({"scenes": np.zeros(1, SCENE)}, "deceleration must be from"),
        ({"scenes": np.broadcast_to(np.zeros(1, SCENE), MAX_SCENES + 1)}, "too many"),
        ({"scenes": np.broadcast_to(np.zeros(1, SCENE), 20_001), "events": True}, "with events"),
    ],
)
def test_a_bad_flick_is_refused_with_the_cause(change, message):
    with pytest.raises(ValueError, match=message):
        flick_scenes(**{"scenes": make_scenes(**GOOD), "body": 0, "velocity": (9, 0)} | change)


def test_a_flick_leaves_its_input_alone_and_its_result_can_be_flicked():
    scenes = make_scenes(**GOOD)
    first = flick_scenes(scenes, 0, (0, 100))
    assert scenes == make_scenes(**GOOD)
    assert flick_scenes(first.scenes, 0, (0, 100)).positions[0, 0] == pytest.approx([0, 40])
    with pytest.raises(ValueError, match="events=True"):
        first.events(0)


def test_absent_bodies_are_not_checked_or_hit():
    scenes = make_scenes([[0, 0], [1, 0], [math.nan, 0]], 2, 9, present=[True, False, False])
    assert flick_scenes(scenes, 0, (100, 0)).event_count[0] == 1


def test_the_last_slot_works_like_the_others():
    positions = [[10 * body, 0] for body in range(MAX_BODIES)]
    flicked = flick_scenes(make_scenes(positions, 2, 9), 30, (100, 0), events=True)
    assert flicked.logs["moved"][0] == 3 << 30


def test_no_scenes_and_no_speed_are_fine():
    assert len(flick_scenes(make_scenes(np.zeros((0, 1, 2)), 2, 9), 0, (9, 0)).duration) == 0
    assert flick_scenes(make_scenes(**GOOD), 0, (0, 0), spin=9).duration[0] == 0


def test_frames_refuse_times_that_are_not_numbers():
    scenes = make_scenes(**GOOD)
    with pytest.raises(ValueError, match="times must be"):
        poses(scenes[0], flick_scenes(scenes, 0, (9, 0), events=True).logs[0], [math.nan])


def test_the_example_in_the_docs_prints_what_it_says(capsys):
    page = (Path(__file__).parents[4] / "docs/reference/physics.md").read_text(encoding="utf-8")
    code, output = re.search(r"```python\n(.*?)```\s+```text\n(.*?)```", page, re.DOTALL).groups()
    exec(code, {})
    assert capsys.readouterr().out == output


@pytest.mark.parametrize(("field", "value"), [("present", -1), ("x", math.nan), ("gravity", 0)])
def test_scenes_that_were_edited_after_a_flick_are_checked_again(field, value):
    edited = flick_scenes(make_scenes(**GOOD), 0, (50, 0)).scenes
    edited[field] = value
    for scenes in (edited, np.ma.array(edited, mask=True)):
        with pytest.raises(ValueError, match=f"{field} must be from"):
            flick_scenes(scenes, 0, (50, 0))


def test_a_tensor_with_a_gradient_is_refused_by_name():
    torch = pytest.importorskip("torch")
    with pytest.raises(ValueError, match="velocity must be an array of numbers"):
        flick_scenes(make_scenes(**GOOD), 0, torch.ones(2, requires_grad=True))
