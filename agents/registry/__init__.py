"""From an agent's name and settings, as in `search,simulations=2000`, to the agent."""

import functools
import inspect
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, Self

from touchline.agents.chat import ChatAgent
from touchline.agents.policy import load_policy
from touchline.agents.policy.pretrained import pretrained_file
from touchline.agents.policy.sb3.model_file import model_agent
from touchline.agents.running.builtin import heuristic_agent, random_agent
from touchline.agents.search.agent import search_agent
from touchline.agents.search.policies import expert_agent, searching
from touchline.agents.views import Agent
from touchline.envs.core.errors import OptionError, TouchlineError, quoted, suggestion
from touchline.envs.core.game import AnyGame
from touchline.envs.core.support.config_file import value_of
from touchline.envs.core.support.importing import imported


def _policy_by_path(
    path: str | Path,
    game: AnyGame,
    temperature: float = 1.0,
    any_options: bool = False,
    network: str | None = None,
    simulations: int | None = None,
) -> Agent:
    agent = load_policy(path, game, any_options, network).with_temperature(temperature)
    return agent if simulations is None else searching(agent, path, game, simulations)


def _pretrained(
    version: int,
    game: AnyGame,
    temperature: float = 1.0,
    any_options: bool = False,
    simulations: int | None = None,
) -> Agent:
    path = pretrained_file(version, game, any_options)
    return _policy_by_path(path, game, temperature, any_options, None, simulations)


Factory = Callable[..., Agent]
"""Takes the game, and the agent's settings as keywords."""
VERSIONED: dict[str, Factory] = {
    "random_v0": random_agent,
    "heuristic_v0": heuristic_agent,
    "search_v0": search_agent,
    "pretrained_v0": functools.partial(_pretrained, 0),
    "pretrained_v1": functools.partial(_pretrained, 1),
    "expert_v0": expert_agent,
}
BASELINE_NAMES = [name.removesuffix("_v0") for name in VERSIONED]
"""A bare name means version 0 for ever: programs and stored tournaments rely on its moves."""
BASELINES = dict(zip(BASELINE_NAMES, VERSIONED.values(), strict=True)) | VERSIONED
LATER_NAMES = ("expert",)
"""They came after a release in which a user's own agent could have them, and it keeps them."""
AGENT_FORMS = (
    f"{', '.join(BASELINE_NAMES)}, DIR/policy.npz, model.zip,trust=true, "
    "chat,model=package.module:function or package.module:factory"
)
MAX_SPEC_LENGTH = 8192
_SETTING_COMMA = re.compile(r",(?![^=]*\.(?:npz|zip)\s*(?:,|$))", re.IGNORECASE)
"""A comma that is not inside the path of a policy or a model."""


def _policies_in(folder: Path) -> list[Path]:
    snapshots, last = sorted(folder.glob("snapshots/[!.]*.npz")), folder / "policy.npz"
    if not last.is_file():
        return snapshots or sorted(folder.glob("[!.]*.npz"))
    repeated = snapshots and snapshots[-1].read_bytes() == last.read_bytes()
    return snapshots if repeated else [*snapshots, last]


class AgentSpec(NamedTuple):
    """An agent as a user writes it: a baseline, a path or a factory, and then settings."""

    name: str
    settings: tuple[str, ...]

    @classmethod
    def parse(cls, text: str | os.PathLike[str]) -> Self:
        if len(text := os.fspath(text)) > MAX_SPEC_LENGTH:
            raise OptionError(
                f"agent {quoted(text)} is over the limit of {MAX_SPEC_LENGTH:,} characters"
            )
        parts = _SETTING_COMMA.split(text.strip())
        end = 1 + max((n for n, part in enumerate(parts) if "=" not in part), default=0)
        end = end if os.path.isdir(",".join(parts[:end]).strip()) else 1  # a folder may have commas
        return cls(",".join(parts[:end]).strip(), tuple(parts[end:]))

    def __str__(self) -> str:
        return ",".join([self.name, *self.settings])

    @property
    def kind(self) -> str:
        """One of `baseline`, `folder`, `policy`, `model`, `chat`, `factory` and `unknown`."""
        is_own = self.name.casefold() in LATER_NAMES and bool(_policies_in(Path(self.name)))
        if self.name.casefold() in BASELINES and not is_own:
            return "baseline"
        has_model = any(pair.partition("=")[0].strip() == "model" for pair in self.settings)
        if self.name.casefold() == "chat" and (has_model or not os.path.isdir(self.name)):
            return "chat"
        if os.path.isdir(self.name):
            return "folder"
        if self.name.casefold().endswith(".zip"):
            return "model"
        if self.name.casefold().endswith(".npz"):
            return "policy"
        return "factory" if ":" in self.name else "unknown"

    def policy_files(self) -> list[Path]:
        """The file itself; a run's snapshots and last policy; or another folder's `.npz` files."""
        path = Path(self.name)
        if self.kind != "folder":
            return [path] if self.kind == "policy" else []
        return _policies_in(path)


def versioned(text: str) -> str:
    """`pretrained,temperature=0` gives `pretrained_v1,temperature=0`. Only baselines change."""
    name, comma, settings = text.partition(",")
    newest = {one.rpartition("_v")[0]: one for one in VERSIONED} | {one: one for one in VERSIONED}
    found = newest.get(name.strip().casefold())
    return text if found is None else found + comma + settings


def without_v0(text: str | None) -> str | None:
    """For comparing names: `search_v0,depth=2` is `search,depth=2`."""
    bare = "|".join(name for name in BASELINE_NAMES if name not in VERSIONED)
    return text and re.sub(rf"(?i)^({bare})_v0(?=$|[ ,])", r"\1", text)


def load_agent(agent: str | Agent, game: AnyGame) -> Agent:
    """The agent that a name stands for; an agent is returned as it is."""
    if callable(agent):
        return agent
    if not isinstance(agent, str):
        raise OptionError(f"an agent is a name or a function, not {quoted(agent)}")
    spec = AgentSpec.parse(agent)
    name, factory, settings = spec.name, _factory(spec), settings_of(spec)
    try:
        inspect.signature(factory).bind(game, **settings)
    except TypeError as mismatch:
        raise OptionError(f"agent {quoted(name)}: {mismatch}") from None
    try:
        made = factory(game, **settings)
    except TouchlineError:
        raise
    except (Exception, SystemExit) as failure:
        raise OptionError(f"agent {quoted(name)} failed to start: {failure!r}") from failure
    if not callable(made):
        raise OptionError(f"the factory {quoted(name)} must return a function, not {quoted(made)}")
    return made


def settings_of(spec: AgentSpec) -> dict[str, Any]:
    settings = {}
    for pair in spec.settings:
        key, equals, value = pair.partition("=")
        if not equals or key.strip() in settings:
            raise OptionError(f"agent {quoted(spec.name)}: give each setting once, as key=value")
        settings[key.strip()] = value_of(value)
    return settings


def _factory(spec: AgentSpec) -> Factory:
    name, kind = spec.name, spec.kind
    if kind == "baseline":
        return BASELINES[name.casefold()]
    if kind in ("policy", "folder"):
        path = name if kind == "policy" else f"{name}/policy.npz"
        return functools.partial(_policy_by_path, path)
    if kind == "model":
        return functools.partial(model_agent, name)
    if kind == "chat":
        return _chat_by_name
    if kind == "unknown":
        forms = ["chat", "DIR/policy.npz", "model.zip", "package.module:factory"]
        raise OptionError(
            f"unknown agent {quoted(name)}; {suggestion(name, BASELINE_NAMES + forms)}"
        )
    return imported(name, "agent", "makes an agent")


def _chat_by_name(
    game: AnyGame, model: str = "", retries: int = 1, memory: int = 0, log: str | None = None
) -> Agent:
    if not isinstance(model, str) or ":" not in model:
        raise OptionError("chat needs model=package.module:function, from messages to text")
    return ChatAgent(imported(model, "model", "answers messages"), retries, memory, log)
