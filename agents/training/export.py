"""A trained network as the `model.zip` that `MaskablePPO.load` opens."""

from typing import BinaryIO

from sb3_contrib import MaskablePPO
from torch import nn

from touchline.agents import make_vec_env
from touchline.agents.training.network import Network, Trunk
from touchline.agents.training.ppo.networks.actor_critic import VALUE_WIDTH, ScorerNetwork
from touchline.agents.training.recipes import Recipe
from touchline.envs.core.game import AnyGame

SB3_NAMES = {
    "view.": "features_extractor.layers.",
    "moves.": "action_net.",
    "value.0.": "mlp_extractor.value_net.0.",
    "value.1.": "value_net.",
}
"""How the names of our weights begin in SB3's policy, and so in a checkpoint of format 1."""


class Sb3Model:
    def __init__(self, game: AnyGame, recipe: Recipe) -> None:
        trunk = {"game": game, "layers": list(recipe.layers), "features": recipe.features}
        network = {
            "features_extractor_class": Trunk,
            "features_extractor_kwargs": trunk,
            "move_layers": list(recipe.move_layers),
            "net_arch": {"pi": [], "vf": [VALUE_WIDTH]},
            "activation_fn": nn.ReLU,
        }
        shared = {"learning_rate", "n_steps", "n_epochs", "gamma", "gae_lambda", "clip_range"}
        shared |= {"batch_size", "ent_coef", "vf_coef", "max_grad_norm"}
        self._sharpness = recipe.sharpness
        self._model = MaskablePPO(
            Network,
            make_vec_env(game, recipe.num_envs, "random"),
            policy_kwargs=network,
            device="cpu",
            **recipe.model_dump(include=shared),
        )

    def save(self, file: BinaryIO, network: ScorerNetwork, steps: int) -> None:
        weights, last = {}, f"moves.layers.{len(network.moves.layers) - 1}."
        for name, part in network.state_dict().items():
            for ours, theirs in SB3_NAMES.items():
                if name.startswith(ours):
                    factor = self._sharpness if name.startswith(last) else 1
                    weights[theirs + name.removeprefix(ours)] = part.cpu() * factor
        for twin in ("pi", "vf"):  # SB3 lists a shared trunk three times
            weights |= {f"{twin}_{k}": v for k, v in weights.items() if k.startswith("features_")}
        self._model.policy.load_state_dict(weights)
        self._model.num_timesteps = steps
        self._model.save(file)  # type: ignore[arg-type]
