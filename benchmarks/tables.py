"""A benchmark's report as tables of text."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from touchline.benchmarks.agents import TRAINING
from touchline.benchmarks.timing import Key

Report = Mapping[str, Any]
GAMES_DIFFER = (
    "The peers play other games, so a ratio compares throughput, not the same work. "
    "Moves that Touchline's engine takes itself are not counted as decisions."
)


class Table(NamedTuple):
    heading: str
    columns: tuple[str, ...]
    rows: list[tuple[str, ...]]
    words: int
    """How many of the first columns are text."""


def key_of(row: Report) -> Key:
    return Key(*(row[name] for name in Key._fields))


def short(number: float) -> str:
    """Three significant digits, as `12.3M`."""
    number = float(f"{number:.3g}")
    scales = ((1e9, "G"), (1e6, "M"), (1e3, "k"))
    scale, suffix = next((pair for pair in scales if number >= pair[0]), (1, ""))
    return f"{number / scale:#.3g}".rstrip(".") + suffix


def with_spread(figure: Report | None, sign: str = "") -> str:
    if figure is None:
        return ""
    return f"{short(figure['median'])}{sign} ({short(figure['low'])}–{short(figure['high'])})"


def _throughput(heading: str, measurements: list[Report], named: bool) -> Table:
    units = list(dict.fromkeys(unit for row in measurements for unit in row["per_second"]))
    rows = [
        (
            f"{row['subject']} {key_of(row)}" if named else str(key_of(row)),
            *(with_spread(row["per_second"].get(unit)) for unit in units),
        )
        for row in measurements
    ]
    return Table(heading, ("Work", *(f"{unit.capitalize()}/s" for unit in units)), rows, 1)


def _sizes(report: Report) -> Table:
    columns = ["Game", "Observation", "Actions", "State bytes", "Bytes in a batch"]
    rows = []
    for game in report["games"]:
        numbers = ("observation", "actions", "state_bytes", "batch_bytes")
        row = [game["name"], *(f"{game[name]:,}" for name in numbers)]
        if starts := game["start_seconds"]:
            row += [short(starts["cold"]), with_spread(starts["warm"])]
        rows.append(tuple(row))
    columns += ["Cold start, s", "Warm start, s"] * report["plan"]["starts"]
    return Table("Sizes", tuple(columns), rows, 1)


def _ratios(report: Report) -> Table:
    rows = []
    for row in report["ratios"]:
        ours, other = key_of(row), key_of(row["against"])
        against = str(other) if other.subject == ours.subject else f"{other.subject} {other}"
        rows.append((f"{ours.subject} {ours}", against, with_spread(row["ratio"], "×")))
    return Table("Ratios", ("Touchline", "Against", "Ratio"), list(rows), 2)


def _by_workers(report: Report) -> list[Report]:
    return list(report.get("training", {}).get("by_workers", ()))


def _training(report: Report) -> Table:
    rows = [
        (
            row["subject"],
            str(row["workers"]),
            with_spread(row["steps_per_second"]),
            with_spread(row["gain"], "×") if row["workers"] > 1 else "",
        )
        for row in _by_workers(report)
    ]
    return Table("Training by workers", ("Game", "Workers", "Steps/s", "Gain"), list(rows), 1)


def tables_of(report: Report) -> Iterator[Table]:
    names = [game["name"] for game in report["games"]]
    for name in names:
        rows = [row for row in report["measurements"] if row["subject"] == name]
        yield _throughput(name, rows, named=False)
    if others := [row for row in report["measurements"] if row["subject"] not in names]:
        yield _throughput("Kernel and peers" if report["plan"]["peers"] else "Kernel", others, True)
    if _by_workers(report):
        yield _training(report)
    yield _sizes(report)
    if report["ratios"]:
        yield _ratios(report)


def notes_of(report: Report) -> Iterator[str]:
    machine, plan = report["machine"], report["plan"]
    versions = ", ".join(f"{name} {version}" for name, version in machine["versions"].items())
    yield f"{machine['processor']}, {machine['cores']} cores, {machine['system']}; {versions}."
    yield (
        f"Medians of {plan['rounds']} runs of {plan['seconds']:g} s, with the lowest and highest; "
        "one thread unless stated. The floor only writes the observation and mask bytes."
    )
    if plan["peers"]:
        yield GAMES_DIFFER
    if _by_workers(report):
        yield (
            "Training by workers has {runs} runs of at least {seconds:g} s with the game's own "
            "settings, less the start-up, the warm start and the evaluations."
        ).format(**report["training"])
    elif plan.get("workers") or (
        plan.get("agents") and all(row["work"] != TRAINING for row in report["measurements"])
    ):
        yield "Skipped training, which needs the extra 'train'."
    for skipped in report["skipped"]:
        yield f"Skipped {skipped['peer']}: {skipped['missing']} is missing (extra 'bench')."
