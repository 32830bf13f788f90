"""What a result rests on, as hashes, so that a run is never resumed with something else."""

from collections.abc import Mapping

from touchline.agents.fingerprints.files import FILE, rehashed
from touchline.agents.fingerprints.modules import module_fingerprint
from touchline.envs.core.game import AnyGame

Fingerprint = dict[str, str]
"""The SHA-256 of each part, by the words for that part."""


def code_fingerprint(name: object) -> Fingerprint:
    """Of `module:attribute`, if given: that module, and the user's own modules that it imports."""
    return module_fingerprint([name.partition(":")[0]]) if isinstance(name, str) else {}


def game_fingerprint(game: AnyGame) -> Fingerprint:
    """Of a game from another package. The version of one of ours fixes its rules."""
    return module_fingerprint([type(game).__module__, (game.agents or "").partition(":")[0]])


def changed(stored: Mapping[str, str], now: Mapping[str, str]) -> str | None:
    """The first stored part that is no longer the same. A file that `now` lacks is read again."""
    for part, digest in stored.items():
        found = rehashed(part) if part not in now and part.startswith(FILE) else now.get(part)
        if found != digest:
            return part
    return None
