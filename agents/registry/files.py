"""Agents that are named by a path: a policy file, a folder of them, and a `model.zip`."""

import os
from functools import partial
from pathlib import Path
from typing import ClassVar

from touchline.agents.fingerprints import Fingerprint, code_fingerprint
from touchline.agents.policy import load_policy, read_origin
from touchline.agents.policy.sb3.model_file import NORMALIZE_FILE, model_agent, trusted_bytes
from touchline.agents.registry.kind import AgentKind, Factory
from touchline.agents.search.agent import Search
from touchline.agents.search.policies import searching
from touchline.agents.views import Agent
from touchline.envs.core.game import AnyGame
from touchline.envs.core.support.commands import is_command


def policy_agent(
    path: str | Path,
    game: AnyGame,
    temperature: float = 1.0,
    any_options: bool = False,
    network: str | None = None,
    simulations: int | None = None,
) -> Agent:
    agent = load_policy(path, game, any_options, network).with_temperature(temperature)
    return agent if simulations is None else searching(agent, game, simulations)


class PolicyFile(AgentKind):
    forms: ClassVar[tuple[str, ...]] = ("DIR/policy.npz",)

    @staticmethod
    def claims(name: str) -> bool:
        return name.casefold().endswith(".npz")

    def factory(self) -> Factory:
        return partial(policy_agent, self.files()[0])

    def is_trusted(self) -> bool:
        return "network" not in self.settings

    def chunk_size(self) -> int:
        return Search.chunk_size if "simulations" in self.settings else super().chunk_size()

    def files(self) -> list[str]:
        return [self.name]

    def read_files(self) -> list[bytes]:
        read_origin(self.name)  # which checks the file, and imports nothing
        return super().read_files()

    def policy_files(self) -> list[Path]:
        return [Path(self.name)] if (inside := self.policies_inside()) is None else inside

    def code_fingerprint(self) -> Fingerprint:
        return code_fingerprint(self.settings.get("network"))


class PolicyFolder(PolicyFile):
    """As one agent it is its `policy.npz`."""

    forms = ()

    @staticmethod
    def claims(name: str) -> bool:
        return os.path.isdir(name)

    def files(self) -> list[str]:
        return [str(Path(self.name, "policy.npz"))]

    def policies_inside(self) -> list[Path]:
        """A run's snapshots and last policy, or another folder's `.npz` files."""
        folder = Path(self.name)
        if any(is_command(str(path)) for path in folder.glob("*")):  # `Path` drops a leading dot
            folder = folder.absolute()
        snapshots, last = sorted(folder.glob("snapshots/[!.]*.npz")), folder / "policy.npz"
        if not last.is_file():
            return snapshots or sorted(folder.glob("[!.]*.npz"))
        repeated = snapshots and snapshots[-1].read_bytes() == last.read_bytes()
        return snapshots if repeated else [*snapshots, last]


class ModelFile(AgentKind):
    forms = ("model.zip,trust=true",)

    @staticmethod
    def claims(name: str) -> bool:
        return name.casefold().endswith(".zip")

    def factory(self) -> Factory:
        return partial(model_agent, self.name)

    def files(self) -> list[str]:
        statistics = self.settings.get("normalize")
        return [self.name, statistics] if isinstance(statistics, str) else [self.name]

    def read_files(self) -> list[bytes]:
        model = trusted_bytes(self.name, self.settings.get("trust", False))
        return [model, *map(NORMALIZE_FILE.read_bytes, self.files()[1:])]
