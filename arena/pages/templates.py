"""Templates in which users' text stays text."""

import functools
import json
from collections.abc import Callable
from pathlib import Path

import jinja2

from touchline.envs.core.support.words import counted


@functools.cache
def template(path: str, **filters: Callable[..., str]) -> jinja2.Template:
    """The template at `path` under `arena/`, with its own `filters` beside the shared ones."""
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parents[1]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters |= {"counted": counted, "json": json.dumps, **filters}
    return pages.get_template(path)
