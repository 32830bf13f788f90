"""The public API, as the tables of api.md."""

import inspect
import pkgutil
from collections.abc import Iterator
from typing import Any

_PHYSICS = "touchline.envs.fito_football.physics"
# For each part of the page: what to import, and the members of a class that are public.
PUBLIC = {
    "games": {
        "touchline.envs.booked_v0.env": "",
        "touchline.envs.booked_v0.batch": "",
        "touchline.envs.booked_v0.GAME": "with_options",
        "touchline.envs.catalog.find_game": "",
    },
    "env": {
        "touchline.envs.core.aec.GameEnv": (
            "reset step observe decode describe picture action_name parse_action state position "
            "clone determinize over render frames close"
        ),
        "touchline.envs.core.moves.Freehand": "",
    },
    "batch": {"touchline.envs.core.batch.Batch": "reset step sample playout env resume close"},
    "agents": {
        "touchline.agents.load_agent": "",
        "touchline.agents.Views": "of decode describe determinize worlds",
        "touchline.agents.make_vec_env": "",
        "touchline.agents.policy.read_origin": "",
    },
    "training": {
        "touchline.agents.training.plan.make_plan": "",
        "touchline.agents.training.run.train": "",
    },
    "arena": {
        "touchline.arena.Match": "play watch",
        "touchline.arena.match.MatchResult": "as_json",
        "touchline.arena.run_tournament": "",
        "touchline.arena.tournament_replay": "",
        "touchline.arena.Replay": "of read from_json write to_json verify steps load_game",
    },
    "physics": {
        f"{_PHYSICS}.batch.make_scenes": "",
        f"{_PHYSICS}.batch.flick_scenes": "",
        f"{_PHYSICS}.batch.Flicked": "positions events",
        f"{_PHYSICS}.frames.poses": "",
    },
}
CONSTRUCTED = ("Freehand", "Match")
"""Users get the other classes from a function, so their constructors are not public."""


def _call(name: str, thing: Any) -> str:
    if isinstance(thing, property | type) and name not in CONSTRUCTED:
        return name
    signature = inspect.signature(thing)
    bare = [
        p.replace(annotation=p.empty) for p in signature.parameters.values() if p.name != "self"
    ]
    return f"{name}{inspect.Signature(bare)}"


def _row(name: str, thing: Any) -> tuple[str, str]:
    return f"`{_call(name, thing)}`", " ".join(inspect.getdoc(thing).split())


def rows_of(part: str) -> Iterator[tuple[str, str]]:
    for path, members in PUBLIC[part].items():
        thing = pkgutil.resolve_name(path)
        yield _row(path.rpartition(".")[2], thing)
        for member in members.split():
            yield _row(f".{member}", getattr(thing, member))


def imports_of(part: str) -> str:
    modules: dict[str, list[str]] = {}
    for path in PUBLIC[part]:
        module, _, name = path.rpartition(".")
        modules.setdefault(module, []).append(name)
    return "\n".join(f"from {m} import {', '.join(sorted(n))}" for m, n in sorted(modules.items()))
