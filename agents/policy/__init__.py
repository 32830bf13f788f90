"""Trained networks as agents: the protocol, its files, and the features that a network reads."""

from touchline.agents.policy.loading import load_policy
from touchline.agents.policy.policy_file import Origin, read_origin
from touchline.agents.policy.protocol import Policy

__all__ = ["Origin", "Policy", "load_policy", "read_origin"]
