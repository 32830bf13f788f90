"""The list of trainable networks, and the settings of ours. It needs no torch."""

import operator
import pkgutil
from abc import abstractmethod
from typing import TYPE_CHECKING, Annotated, Any, ClassVar

from pydantic import Field

from touchline.agents.game_agents import agents_of
from touchline.agents.policy.features import (
    AND_ENTITIES,
    ENTITIES,
    OBSERVATION,
    checked_feature_set,
    default_feature_set,
    unnamed_feature_set,
)
from touchline.agents.policy.move_scorer.policy import MoveScorerPolicy
from touchline.agents.policy.steering.picks import PickReader, pick_set_names
from touchline.agents.policy.steering.policy import SteeringPolicy
from touchline.agents.training.settings import (
    Fixed,
    Request,
    RunSettings,
    Settings,
    Values,
    refusal,
)
from touchline.envs.core.errors import OptionError, quoted
from touchline.envs.core.game import AnyGame
from touchline.envs.core.support.extras import require_extra

if TYPE_CHECKING:
    from touchline.agents.policy.torch_module import TorchNetwork
    from touchline.agents.training.ppo.networks.actor_critic import ActorCritic

NETWORKS = {"move_scorer_v0": f"{__name__}:ScorerSettings"}
"""Each subclass of `NetworkSettings`, by the name that `--network` takes."""
_ANCHORED = {"anchoring": 6, "averaging": 0.3, "num_envs": 1024, "batch_size": 4096}
"""Short rounds let the learner answer its own changes before it overshoots."""
Widths = Annotated[
    tuple[Annotated[int, Field(ge=1, le=1024)], ...], Field(min_length=1, max_length=8)
]


class NetworkSettings(Settings):
    """A trainable network's own settings, each a field with a default and a docstring."""

    publishes: ClassVar[str]
    """The `network` of its policies, up to any colon."""

    @abstractmethod
    def build(self, game: AnyGame, name: str | None) -> "ActorCritic":
        """A network with new weights. `name` is what `--network` was given."""

    @classmethod
    def has_memory(cls, request: Request) -> bool:
        return False

    @classmethod
    def for_mixing(cls, request: Request, usual: Values) -> Values:
        """The defaults that keep its self-play from cycling where a choice must stay mixed."""
        return {}

    @classmethod
    def taken_from(cls, start: Any) -> Values:
        """The settings that are decided by the policy which a run starts from."""
        return {}

    @classmethod
    def starts_from(cls, network: str) -> bool:
        return network.partition(":")[0] == cls.publishes

    @classmethod
    def fixed(cls, request: Request) -> Fixed:
        if (start := request.start) is None:
            return {}
        if not cls.starts_from(start.network):
            raise OptionError(
                f"init has the network {quoted(start.network)}, but the run trains "
                f"{quoted(cls.publishes)}; imitate it as the teacher"
            )
        return {k: (v, "the run starts from init") for k, v in cls.taken_from(start).items()}


class _ReadsFeatures(NetworkSettings):
    features: str | None = None
    """The feature set that the network reads. A game without one of its own gets `entities`."""

    def check(self, request: Request, run: RunSettings) -> None:
        try:
            self._check_features(request.game)
        except OptionError as cause:
            raise refusal(str(cause)) from None

    def _check_features(self, game: AnyGame) -> None:
        checked_feature_set(game, OBSERVATION if self.features is None else self.features)

    def check_new(self, game: AnyGame) -> None:
        if self.features in agents_of(game).retired_features:
            raise refusal(f"{self.features} is only for stored policies; set features=entities")


class ScorerSettings(_ReadsFeatures):
    """The settings of the default network: `move_scorer_v0`, or `steering_v0` over picks."""

    publishes = MoveScorerPolicy.network

    layers: Widths = (128, 64)
    """The widths of the hidden layers over the view: up to 8 layers of up to 1,024 units."""
    move_layers: Widths = (64, 32)
    """The widths of the hidden layers over each legal move, within the same limits."""
    central_critic: bool = False
    """Whether advantages come from a second critic, which also reads the other seats' views."""

    def build(self, game: AnyGame, name: str | None) -> "ActorCritic":
        from touchline.agents.training.ppo.networks.move_scorer import ScorerNetwork
        from touchline.agents.training.ppo.networks.steering import SteeringNetwork

        return (SteeringNetwork if self._steers(game) else ScorerNetwork)(game, self)

    def _steers(self, game: AnyGame) -> bool:
        return bool(pick_set_names(game)) and self.features not in (None, OBSERVATION)

    def _check_features(self, game: AnyGame) -> None:
        if self._steers(game):
            PickReader(game, self.features)
        else:
            super()._check_features(game)

    @classmethod
    def starts_from(cls, network: str) -> bool:
        return network in (cls.publishes, SteeringPolicy.network)

    @classmethod
    def defaults(cls, request: Request, usual: Values) -> Values:
        return {"features": default_feature_set(request.game)}

    @classmethod
    def for_mixing(cls, request: Request, usual: Values) -> Values:
        """A game's own features give interchangeable moves one logit, and the observation not.

        Entities do if the game has declared such moves, which only its own sets vouch for.
        """
        given = request.chosen.get("features", default_feature_set(request.game))
        given = given or unnamed_feature_set(request.game)
        name = request.start.features if request.start else given
        is_flat = name == OBSERVATION or (name == ENTITIES and not agents_of(request.game).features)
        return _ANCHORED | {"learning_rate": 0.012} if is_flat else {}

    @classmethod
    def taken_from(cls, start: MoveScorerPolicy) -> Values:
        sides = start.view_layers, start.move_layers
        view, moves = (tuple(len(biases) for _, biases in layers[:-1]) for layers in sides)
        return {"features": start.features, "layers": view, "move_layers": moves}

    @classmethod
    def fixed(cls, request: Request) -> Fixed:
        """A network may outgrow its start."""
        chosen, fixed = cls.among(request.chosen), Fixed()
        for name, (old, cause) in super().fixed(request).items():
            if name not in request.chosen or not _extends(getattr(chosen, name), old):
                fixed[name] = old, f"{cause}, and may only widen its layers or add {AND_ENTITIES}"
        return fixed


def _extends(new: Any, old: Any) -> bool:
    """Whether these features or widths have room for the `old` ones."""
    if isinstance(old, str):
        return bool(new == old + AND_ENTITIES)
    return len(new) == len(old) and all(map(operator.ge, new, old))


class OwnSettings(_ReadsFeatures):
    """A user's torch module, which is named by its class."""

    publishes = "torch"

    def build(self, game: AnyGame, name: str | None) -> "ActorCritic":
        from touchline.agents.training.ppo.networks.own import OwnNetwork

        return OwnNetwork(game, str(name), self.features)

    @staticmethod
    def _sample(request: Request) -> "TorchNetwork":
        require_extra("train", "a network of your own", "torch")
        from touchline.agents.policy.torch_module import TorchNetwork

        features = request.chosen.get("features")
        if read := getattr(getattr(request.start, "module", None), "read", None):
            features = read.name
        return TorchNetwork.unseeded(request.game, request.network, features)

    @classmethod
    def has_memory(cls, request: Request) -> bool:
        return cls._sample(request).memory_size > 0

    @classmethod
    def taken_from(cls, start: Any) -> Values:
        return {"features": start.module.read and start.features}

    @classmethod
    def for_mixing(cls, request: Request, usual: Values) -> Values:
        return _ANCHORED | {"learning_rate": 0.008}

    @classmethod
    def defaults(cls, request: Request, usual: Values) -> Values:
        """The weights of its start cannot be scaled to another sharpness."""
        sharpness = getattr(request.start, "sharpness", usual["sharpness"])
        read = cls._sample(request).read
        return {"sharpness": sharpness, "features": read and read.name}


def network_named(name: str | None) -> type[NetworkSettings]:
    if name is not None and ":" in name:
        return OwnSettings
    if (place := NETWORKS.get(ScorerSettings.publishes if name is None else name)) is None:
        forms = " or ".join([*NETWORKS, "package.module:Class"])
        raise OptionError(f"network must be {forms}, not {quoted(name)}")
    found: type[NetworkSettings] = pkgutil.resolve_name(place)
    return found
