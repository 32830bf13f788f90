import json
import shlex
import sys
from pathlib import Path

STARTERS = Path(__file__).parents[3] / "examples" / "programs"


def command(*words):
    return f"cmd:{shlex.join(map(str, words))}"


def unruly(*arguments):
    return command(sys.executable, "-S", Path(__file__).with_name("unruly.py"), *arguments)


def transcript(path, kind):
    """The messages of one kind that `unruly("echo", path)` was sent."""
    messages = map(json.loads, path.read_text().splitlines())
    return [message for message in messages if message["type"] == kind]
