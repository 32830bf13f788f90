"""A game's rules in words, from one template: for a prompt, the browser and the game's docs page.

The template is Markdown with Jinja. It gets `game`, `options`, and `general`, which is true where
the text must cover every choice of options. A rule may have a number, `**B4**`, and marks of its
source, `[P]`, `[R]` or `[A]`, which only the docs keep.
"""

import functools
import re
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from jinja2 import Template

    from touchline.envs.core.game import AnyGame

MOVES = "Moves"
"""The heading under which a template says how moves are named."""
_SHARED = Path(__file__).with_name("rules.md.jinja")
_NUMBER = re.compile(r"\*\*[A-Z]\d+\*\*\s+")
_MARK = re.compile(r"\[([PRA])\]\s+")
_WRAPPED = re.compile(r"(?<=\S) *\n *(?![-|#] )(?=\S)")


@functools.cache
def _template(path: Path, marked: bool) -> "Template":
    import jinja2  # slow to import, and most programs never ask for the rules

    source = path.read_text(encoding="utf-8")
    source = _MARK.sub(r"\1: ", source) if marked else _MARK.sub("", _NUMBER.sub("", source))
    jinja = jinja2.Environment(undefined=jinja2.StrictUndefined, line_statement_prefix="%%")
    jinja.filters["g"] = "{:g}".format
    return jinja.from_string(source)


def _sections(path: Path, game: "AnyGame", general: bool, marked: bool) -> dict[str, str]:
    text = _template(path, marked).render(game=game, options=game.config, general=general)
    opening, *parts = re.split(r"^## (.+)$", re.sub(r"\n{3,}", "\n\n", text), flags=re.MULTILINE)
    pairs = zip(["The game", *parts[::2]], [opening, *parts[1::2]], strict=True)
    return {
        heading: body.strip() if marked else _WRAPPED.sub(" ", body.strip())
        for heading, body in pairs
        if body.strip()
    }


def sections(game: "AnyGame", general: bool = False, marked: bool = False) -> dict[str, str]:
    """The game's own template by heading, a line a paragraph. `marked` keeps it as written."""
    path = game.rules_template
    return {} if path is None else _sections(Path(path), game, general, marked)


def rules_text(game: "AnyGame") -> str:
    """The game's own sections, then what the engine adds to every game."""
    shared = _sections(_SHARED, game, general=False, marked=False)
    parts = [
        f"## {heading}\n\n{body}" for heading, body in [*sections(game).items(), *shared.items()]
    ]
    return "\n\n".join([f"# {game.title}", game.summary, *parts])
