"""A training run's `checkpoint.npz`: its header, and its arrays by name."""

import copy
import re
from typing import Any

from touchline.envs.core.migrations.names import as_v0

Contents = tuple[dict[str, Any], dict[str, Any]]
_SETTINGS_OF_FORMAT_1 = {
    "tables": "num_envs",
    "horizon": "n_steps",
    "epochs": "n_epochs",
    "batch": "batch_size",
    "clip": "clip_range",
    "entropy": "ent_coef",
    "value": "vf_coef",
}
_WEIGHTS_OF_FORMAT_1 = {
    "features_extractor.layers.": "view.",
    "action_net.": "moves.",
    "mlp_extractor.value_net.0.": "value.0.",
    "value_net.": "value.1.",
}


def _dicts(items: Any) -> list[dict[str, Any]]:
    """What is damaged passes unchanged, and is refused when the header is checked."""
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def from_format_1(contents: Contents) -> Contents:
    """Its run goes on against the pool that it had, and publishes its newest weights."""
    (header, stored), arrays = contents, {}
    for name, array in stored.items():
        group, _, rest = name.partition("/")
        if group == "pool":
            arrays[name] = array
        for old, new in _WEIGHTS_OF_FORMAT_1.items():
            if rest.startswith(old):
                for part in [group, "average"] if group == "network" else [group]:
                    arrays[f"{part}/{new}{rest.removeprefix(old)}"] = array
    plan = header.get("plan")
    if isinstance(plan, dict) and isinstance(plan.get("recipe"), dict):
        recipe = {_SETTINGS_OF_FORMAT_1.get(k, k): v for k, v in plan["recipe"].items()}
        recipe |= {"self_play": 0, "averaging": 0, "outcome_share": 0, "ent_decay": 0}
        header = header | {"plan": plan | {"recipe": recipe}}
    return header, arrays


def _plan_from_format_2(old: dict[str, Any]) -> dict[str, Any]:
    """It could be given what had no effect, and is now refused. It resumes without that."""
    plan: dict[str, Any] = old | {"chosen": []}
    if isinstance(recipe := plan.pop("recipe", None), dict):
        shape = "features", "layers", "move_layers", "central_critic"
        unused = shape if plan.get("network") else ()
        plan["settings"] = {"algorithm": "ppo"} | {k: recipe[k] for k in recipe if k not in unused}
    if isinstance(plan.get("init"), str):
        plan["init"] = re.sub(r",\s*temperature\s*=[^,]*", "", plan["init"])
    plan = _versioned(plan, "opponent", "init", "teacher")
    opponent = plan.pop("opponent", None)
    return plan | {"opponents": {opponent: 1} if isinstance(opponent, str) else opponent or {}}


def _versioned(fields: dict[str, Any], *keys: str) -> dict[str, Any]:
    return fields | {key: as_v0(fields[key]) for key in keys if isinstance(fields.get(key), str)}


def from_format_2(contents: Contents) -> Contents:
    header, stored = copy.deepcopy(contents[0]), contents[1]
    if isinstance(header.get("plan"), dict):
        header["plan"] = _plan_from_format_2(header["plan"])
    for evaluation in _dicts(header.get("evaluations")):
        for score in _dicts(evaluation.get("scores")):
            score |= _versioned(score, "opponent")
    arrays = {k if k.startswith("pool/") else f"algorithm/{k}": v for k, v in stored.items()}
    return header | {"fingerprint": {}}, arrays
