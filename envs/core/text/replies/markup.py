"""A reply without its thinking, and with its JSON, tags, LaTeX and Markdown as plain lines.

Whatever marks an answer becomes a line that starts with `Move:`.
"""

import json
import re
from collections.abc import Iterator

from touchline.envs.core.support.validation import composed

_THOUGHT = "think|thinking|thoughts?|reason|reasoning|analysis|scratchpad|reflection"
_THINKING_TAG = re.compile(
    rf"<(?P<closes>/)?(?:{_THOUGHT})(?: [^<>]{{0,80}})?>|\[(?P<ends>/)?think\]"
    r"|<\|channel\|>analysis|(?P<final><\|channel\|>final<\|message\|>)",
    re.IGNORECASE,
)
_ANSWER_KEYS = (
    *("finalmove", "finalanswer", "finalaction", "chosenmove", "selectedmove"),
    *("move", "action", "answer", "choice", "decision", "arguments"),
)
"""Of a JSON object's keys, the earliest in this list holds the answer."""
_THOUGHT_KEY = re.compile(f"{_THOUGHT}|why|explanation|rationale|comment")
_BRACE = re.compile("[{}]")
_OBJECT_START = re.compile(r"""\{\s*+["']""")
_TEX_STYLE = re.compile(r"\\(?:text|math)[a-z]{0,4}\{([^{}]*+)\}")
_MARKED = re.compile(
    r"\\boxed\{([^{}]*+)\}|<(?:final_?)?(?:answer|move|action)>([^<]*+)</\w{1,12}>", re.IGNORECASE
)
_DECORATION = re.compile(
    r"""~~[^~\n]*+~~|```\w*+$|<\|\w{1,20}\|>|</?(?:s|b|i|p|em|strong|code)>|\\[][() ,]"""
    r"""|^ *+[#>]++|[*`"“”$]|(?<![^\W_])['_]|['_](?![^\W_])""",
    re.MULTILINE,
)
_BULLET = re.compile(r"^ *+(?:[*+•]|[0-9]{1,3}[.)]) ", re.MULTILINE)
_SAME_SIGN = {
    **dict.fromkeys(map(ord, "\u2010\u2011\u2012\N{EN DASH}\N{MINUS SIGN}"), "-"),
    **dict.fromkeys(map(ord, "\N{LEFT SINGLE QUOTATION MARK}\N{RIGHT SINGLE QUOTATION MARK}"), "'"),
    **dict.fromkeys(range(9), " "),
    ord("\N{EM DASH}"): " - ",
    ord("\N{FULLWIDTH COLON}"): ": ",
}


def without_thinking(reply: str) -> str:
    """Thinking lasts to the end if it is never closed, and from the start if it is never opened."""
    said: list[str] = []
    depth = start = 0
    for tag in _THINKING_TAG.finditer(reply):
        if tag.lastgroup is None:
            said += [] if depth else [reply[start : tag.start()]]
            depth += 1
        elif depth:
            depth -= 1
        else:
            said.clear()
        start = tag.end()
    return "\n".join(said if depth else [*said, reply[start:]])


def plain_text(reply: str) -> str:
    text = _TEX_STYLE.sub(r"\1", "".join(_with_json_in_words(reply)))
    text = _MARKED.sub(lambda mark: f"\nMove: {(mark[1] or mark[2] or '').strip()}\n", text)
    return undecorated(text)


def undecorated(text: str) -> str:
    text = _DECORATION.sub("", _BULLET.sub("- ", text.translate(_SAME_SIGN)))
    return "\n".join(" ".join(map(composed, line.split())) for line in text.splitlines()).strip()


def _with_json_in_words(text: str) -> Iterator[str]:
    depth = start = done = 0
    for brace in _BRACE.finditer(text):
        if brace[0] == "{":
            depth, start = depth + 1, start if depth else brace.start()
        elif depth and not (depth := depth - 1):
            yield text[done:start]
            yield _object_in_words(text[start : (done := brace.end())])
    # An object that ran out of tokens holds no answer, whatever its strings say.
    yield text[done : start if depth and _OBJECT_START.match(text, start) else None]


def _object_in_words(text: str) -> str:
    """`text` itself, unless it is JSON or a Python dict."""
    for form in (text, text.replace("'", '"')):
        try:  # as pairs, since a dict would hide a key that is given twice
            return _in_words(json.loads(form, object_pairs_hook=tuple, strict=False))
        except (ValueError, RecursionError):
            continue
    return text


def _in_words(value: object) -> str:
    if not isinstance(value, tuple):
        return value if isinstance(value, str) else json.dumps(value)
    pairs = [(re.sub(r"[\W_]", "", key.casefold()), key, item) for key, item in value]
    for wanted in _ANSWER_KEYS:
        if answers := [_in_words(item).strip() for key, _, item in pairs if key == wanted]:
            return f"\nMove: {' or '.join(answers)}\n"
    told = (f"{name}: {item}" for key, name, item in pairs if not _THOUGHT_KEY.fullmatch(key))
    return ", ".join(re.sub(r"[.!?,;]\s|\n", " ", pair) for pair in told)
