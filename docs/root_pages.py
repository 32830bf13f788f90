"""A MkDocs hook that adds the pages at the root, so that their links are checked too."""

import re
from pathlib import Path

from mkdocs.structure.files import File

ROOT = Path(__file__).parents[1]
PAGES = {
    "README.md": "index.md",
    "CHANGELOG.md": "changelog.md",
    "CONTRIBUTING.md": "contributing.md",
    "CITATION.cff": "citation.txt",
    "LICENSE": "licence.txt",
}
TARGET = re.compile(r"(?<=\]\()[^)#]+")


def _in_site(target):
    return PAGES.get(target[0], target[0].removeprefix("docs/"))


def on_files(files, config):
    for name, page in PAGES.items():
        text = TARGET.sub(_in_site, (ROOT / name).read_text(encoding="utf-8"))
        files.append(File.generated(config, page, content=text))
    return files
