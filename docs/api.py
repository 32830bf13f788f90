"""The public API, as the tables of api.md."""

import ast
import inspect
import itertools
import pkgutil
import textwrap
from collections.abc import Iterator
from typing import Any

_PHYSICS = "touchline.envs.fito_football.physics"
_DECLARATIONS = "Rules game_record Actions Group Layout Section Code Event Model seat_name require"
_KERNEL_NAMES = "kernel finish score announce first_seat seat_after as_record clear copy scratch"
FIELDS = "*"
# For each part of the page: what to import, and the members of a class that are public.
PUBLIC = {
    "games": {
        "touchline.envs.booked_v0.env": "",
        "touchline.envs.booked_v0.batch": "",
        "touchline.envs.booked_v0.GAME": "with_options rules_text observation_scale state_scale",
        "touchline.envs.catalog.find_game": "",
        "touchline.register": "",
    },
    "errors": {
        "touchline.TouchlineError": "",
        **{
            f"touchline.envs.core.errors.{kind}Error": ""
            for kind in ("Option", "Action", "Position", "Order", "Divergence")
        },
        "touchline.arena.replay.ReplayError": "",
    },
    "env": {
        "touchline.envs.core.aec.GameEnv": (
            "reset step observe decode describe picture action_name parse_action state position "
            "clone determinize history information_state over render frames close"
        ),
        "touchline.envs.core.moves.Freehand": "",
    },
    "batch": {
        "touchline.envs.core.batch.Batch": (
            "seeds reset step last sample playout observe "
            "state clone determinize env records resume close"
        ),
        "touchline.envs.core.batch.Step": FIELDS,
    },
    "agents": {
        "touchline.agents.load_agent": "",
        "touchline.agents.Views": (
            "of episode first decode describe parse_action "
            "history information_state determinize batch worlds"
        ),
        "touchline.agents.ChatAgent": "replies misread given_up counts",
        "touchline.agents.make_vec_env": "",
        "touchline.agents.policy.read_origin": "",
        "touchline.agents.policy.load_policy": "",
        "touchline.agents.policy.Policy": "all_logits values",
    },
    "search": {
        "touchline.agents.search.agent.make_search": "",
        "touchline.agents.search.policies.shipped_belief": "",
        "touchline.agents.search.belief_file.load_belief": "",
        "touchline.agents.search.belief_file.Belief": "save",
        "touchline.agents.policy.Origin": "of",
        "touchline.agents.training.belief.train_belief": "",
        "touchline.agents.search.likelihood.log_likelihood": "",
        "touchline.agents.search.likelihood.Likelihood": "",
    },
    "training": {
        "touchline.agents.training.plan.make_plan": "",
        "touchline.agents.training.run.train": "",
        "touchline.agents.training.plan.Progress": (
            "plan steps seconds cpu_seconds snapshots evaluations done"
        ),
    },
    "arena": {
        "touchline.arena.Match": "first_seed play watch",
        "touchline.arena.match.MatchResult": "as_json",
        "touchline.arena.record": "",
        "touchline.arena.Dataset": f"{FIELDS} read batches",
        "touchline.arena.analyze": "",
        "touchline.arena.read_analysis": "",
        "touchline.arena.run_tournament": "",
        "touchline.arena.tournament_replay": "",
        "touchline.arena.Replay": "of read from_json write to_json verify steps load_game",
    },
    "openspiel": {
        f"touchline.openspiel.{name}": ""
        for name in [
            "as_openspiel",
            "register_games",
            "register_endgame",
            "bot_agent",
            "ismcts",
            "AgentBot",
            "AgentPolicy",
        ]
    },
    "physics": {
        f"{_PHYSICS}.batch.make_scenes": "",
        f"{_PHYSICS}.batch.flick_scenes": "",
        f"{_PHYSICS}.batch.Flicked": "positions events",
        f"{_PHYSICS}.frames.poses": "",
    },
    "authoring": {
        f"touchline.authoring.{name}": members
        for name, members in {
            "Game": (
                "name version title summary table_sizes rules layout actions endings config_model "
                "position_model rules_template agents configure action_name narrate dump_position "
                "load_position describe draw num_secrets animate components vector"
            ),
            "GameConfig": "seats sides",
            "SeatView": "view seat seats news result seat_at name_at",
            "GameAgents": "heuristic search expert training weights ladder strongest",
            "SearchSettings": FIELDS,
            "EntryPoints": "",
            **dict.fromkeys(_DECLARATIONS.split(), ""),
        }.items()
    },
    "kernels": {
        **{f"touchline.authoring.{name}": "" for name in _KERNEL_NAMES.split()},
        "touchline.authoring.bits": (
            "popcount lowest nth_bit has add remove add_word count nth spread members words_of"
        ),
        "touchline.authoring.portable_math": "log exp cos_sin atan2 asin",
        "touchline.authoring.rng": "below uniform shuffle",
    },
    "contract": {"touchline.testing.Contract": f"{FIELDS} tests"},
}
CONSTRUCTED = {
    "Freehand",
    "Match",
    "Dataset",
    "EntryPoints",
    "Rules",
    "Actions",
    "Group",
    "Layout",
    "Section",
    "AgentBot",
    "AgentPolicy",
}
"""Users get the other classes from a function, so their constructors are not public."""


def _call(name: str, thing: Any) -> str:
    if not callable(thing) or (isinstance(thing, type) and name not in CONSTRUCTED):
        return name
    # An intrinsic's first parameter is numba's own.
    parameters = inspect.signature(thing).parameters.values()
    bare = [p.replace(annotation=p.empty) for p in parameters if p.name not in ("self", "typing")]
    bare = [
        p.replace(default=None) if callable(p.default) and p.default is not p.empty else p
        for p in bare
    ]
    return f"{name}{inspect.Signature(bare)}"


def _field_docs(owner: Any) -> dict[str, str]:
    """The strings that stand under the fields of a class."""
    if not isinstance(owner, type):
        return {}
    body = ast.parse(inspect.getsource(owner)).body[0].body
    return {
        field.target.id: below.value.value
        for field, below in itertools.pairwise(body)
        if isinstance(field, ast.AnnAssign) and isinstance(below, ast.Expr)
    }


def _row(call: str, meaning: str) -> tuple[str, str]:
    return f"`{call}`", " ".join(meaning.split())


def rows_of(part: str) -> Iterator[tuple[str, str]]:
    for path, members in PUBLIC[part].items():
        thing = pkgutil.resolve_name(path)
        yield _row(
            _call(path.rpartition(".")[2], thing),
            inspect.getdoc(thing).split("\n\n")[0]
            if inspect.ismodule(thing)
            else inspect.getdoc(thing),
        )
        fields = _field_docs(thing) if members else {}
        for member in members.replace(FIELDS, " ".join(fields)).split():
            if member in fields:
                yield _row(f".{member}", fields[member])
            else:
                method = getattr(thing, member)
                yield _row(_call(f".{member}", method), inspect.getdoc(method))


def imports_of(part: str) -> str:
    modules: dict[str, list[str]] = {}
    for path in PUBLIC[part]:
        module, _, name = path.rpartition(".")
        modules.setdefault(module, []).append(name)
    lines = (f"from {m} import {', '.join(sorted(names))}" for m, names in sorted(modules.items()))
    return "\n".join(line if len(line) <= 100 else _wrapped(line) for line in lines)


def _wrapped(line: str) -> str:
    start, _, names = line.partition(" import ")
    return f"{start} import (\n{textwrap.indent(textwrap.fill(names, 96), '    ')}\n)"
