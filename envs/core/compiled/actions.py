"""A game's discrete actions, declared once as named groups."""

from dataclasses import dataclass

from touchline.envs.core.compiled.jit import Constants


@dataclass(frozen=True)
class Group:
    """A named run of `size` consecutive actions of one kind; `meaning` goes into the docs."""

    name: str
    size: int
    meaning: str


class Actions(Constants):
    """A game's discrete actions. `actions.<group>` is a group's first action, in kernels too."""

    def __init__(self, *groups: Group) -> None:
        self.groups, self.total = groups, sum(group.size for group in groups)
        first = 0
        for group in groups:
            if hasattr(self, group.name):
                raise TypeError(f"the name {group.name!r} is taken")
            setattr(self, group.name, first)
            first += group.size

    def __getattr__(self, name: str) -> int:
        # Tells a type checker that the groups' attributes are integers.
        raise AttributeError(name)
