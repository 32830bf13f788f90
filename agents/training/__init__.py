"""Training a policy in self-play. `train` and `train_belief` need torch, and the rest does not."""

import importlib
from typing import TYPE_CHECKING, Any

from touchline.agents.training.algorithm import ALGORITHMS, Algorithm, AlgorithmSettings, Round
from touchline.agents.training.export import export_model
from touchline.agents.training.plan import Plan, Progress, make_plan
from touchline.agents.training.self_play import SelfPlay
from touchline.agents.training.transitions import Transitions
from touchline.agents.training.workers.protocol import WorkerError, Workers
from touchline.envs.core.support.extras import require_extra

if TYPE_CHECKING:
    from touchline.agents.training.belief import train_belief
    from touchline.agents.training.run import train

__all__ = [
    "ALGORITHMS",
    "Algorithm",
    "AlgorithmSettings",
    "Plan",
    "Progress",
    "Round",
    "SelfPlay",
    "Transitions",
    "WorkerError",
    "Workers",
    "export_model",
    "make_plan",
    "train",
    "train_belief",
]
_NEED_TORCH = {"train": "run", "train_belief": "belief"}


def __getattr__(name: str) -> Any:
    if name not in _NEED_TORCH:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    require_extra("train", name, "torch")
    return getattr(importlib.import_module(f"{__name__}.{_NEED_TORCH[name]}"), name)
