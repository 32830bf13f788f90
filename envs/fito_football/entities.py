"""The disks in the observation and among the actions.

Their sizes are no attributes: the two squads may differ, and either can be the viewer's.
"""

from touchline.envs.core.compiled.layout import View
from touchline.envs.core.entities import Entity
from touchline.envs.fito_football.actions import ACTIONS
from touchline.envs.fito_football.config import ATTACKERS
from touchline.envs.fito_football.pitch import SQUAD

ACTION_NEEDS = {"choose": "choosable"}
_ROLES = ["keeper", *2 * ["tall defender"], *2 * ["short defender"], *ATTACKERS * ["attacker"]]


def _disk(at: View, place: int, disk: int) -> Entity:
    columns = {name: at[name][place, disk] for name in ("x", "y", "along", "across")}
    if disk > 0:
        columns |= {name: at[name][place, disk - 1] for name in ("set_up_x", "set_up_y")}
    kind = f"{'their' if place else 'your'} {_ROLES[disk]}"
    attributes: dict[str, str | int] = {"kind": kind, "place": place, "number": disk + 1}
    if place > 0:
        return Entity(f"their disk {disk + 1}", attributes, columns)
    columns |= {name: at[name][disk] for name in ("choosable", "chosen")}
    return Entity(f"disk {disk + 1}", attributes, columns, {"choose": ACTIONS.disk + disk})


def declare(at: View) -> dict[str, list[Entity]]:
    return {"disks": [_disk(at, place, disk) for place in range(2) for disk in range(SQUAD)]}
