"""From a policy file to the policy, by the network that its header names."""

import os
import pkgutil

from touchline.agents.policy.policy_file import POLICY_FILE, Header, Stored
from touchline.agents.policy.protocol import Policy
from touchline.envs.core.errors import OptionError, quoted
from touchline.envs.core.game import AnyGame
from touchline.envs.core.support.extras import require_extra
from touchline.envs.core.support.validation import flag

NETWORKS = {
    "move_scorer_v0": "touchline.agents.policy.move_scorer.policy:MoveScorerPolicy",
    "steering_v0": "touchline.agents.policy.steering.policy:SteeringPolicy",
    "torch": "touchline.agents.policy.torch_module:TorchPolicy",
}
"""Each subclass of `Policy`, by the part of its `network` before any colon."""


def policy_class(network: str, subject: str) -> type[Policy]:
    if (place := NETWORKS.get(network.partition(":")[0])) is None:
        known = ", ".join(NETWORKS)
        raise OptionError(
            f"{subject} needs the network {quoted(network)}; this release has {known}"
        )
    try:
        found: type[Policy] = pkgutil.resolve_name(place)
    except ImportError:
        require_extra("train", f"the network {quoted(network)}", "torch")
        raise
    return found


def load_policy(
    path: str | os.PathLike[str],
    game: AnyGame,
    any_options: bool = False,
    network: str | None = None,
) -> Policy:
    """Open a policy file, to play it or to read its logits and values.

    `load_agent` does the same for a baseline such as `pretrained_v1`, and for a run's folder.

    Args:
        path: The `.npz` file.
        game: The game, with its options, that the policy is to play.
        any_options: Whether it may play under options that it was not trained for.
        network: For a torch network of your own, its class, as `package.module:Class`.

    Returns:
        The policy, at a temperature of 1.
    """
    (header, arrays), subject = POLICY_FILE.read(path, Header), POLICY_FILE.subject(path)
    if cause := header.mismatch(game, flag("any_options", any_options)):
        raise OptionError(f"{subject} was trained for {cause}")
    kind = policy_class(header.network, subject)
    if header.features not in (None, *(known := kind.feature_sets(game))):
        raise OptionError(
            f"{subject} needs the feature set {quoted(header.features)}; this release has "
            f"{', '.join(known)}"
        )
    if kind.needs_class and network is None:
        raise OptionError(
            f"{subject} needs the class {quoted(header.network.partition(':')[2])} that it was "
            "trained with; name it after the path, as in ,network=package.module:Class, or pass "
            "network= to load_policy"
        )
    if network is not None and not kind.needs_class:
        raise OptionError(f"{subject} holds the network {quoted(header.network)}; drop network=")
    policy = kind.from_stored(Stored(game, header.features, arrays, subject, network))
    return policy.with_objective(header.objective)
