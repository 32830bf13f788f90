"""What a result rests on, as hashes, so that a run is never resumed with something else."""

from collections.abc import Mapping

from touchline.agents.fingerprints.files import holds_file
from touchline.agents.fingerprints.modules import module_fingerprint
from touchline.envs.core.game import AnyGame

Fingerprint = dict[str, str]
"""The SHA-256 of each part, by the words for that part."""


def code_fingerprint(name: object) -> Fingerprint:
    """Of `module:attribute`, if given: that module, and the user's own modules that it imports."""
    return module_fingerprint([name]) if isinstance(name, str) else {}


def game_fingerprint(game: AnyGame) -> Fingerprint:
    """Of a game from another package. The version of one of ours fixes its rules."""
    return module_fingerprint(
        [f"{type(game).__module__}:{type(game).__qualname__}", game.agents or ""]
    )


def changed(stored: Mapping[str, str], now: Mapping[str, str]) -> str | None:
    """The first stored part that is no longer the same."""
    new = {part: digest for part, digest in now.items() if part not in stored}
    for part, digest in stored.items():
        if not (now[part] == digest if part in now else holds_file(part, digest, new)):
            return part
    return None
