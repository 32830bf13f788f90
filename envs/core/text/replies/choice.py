"""Which of the moves that a reply mentions is its answer.

A move is chosen only in a sentence of a known form, so that any other wording is refused and never
guessed at. The patterns see the text with each mention masked, and so serve every game.
"""

import re
from collections.abc import Iterable, Iterator
from enum import IntEnum
from typing import NamedTuple

from touchline.envs.core.errors import ActionError, quoted


class Mention(NamedTuple):
    start: int
    end: int
    move: int | str
    """An action, or a vector's `name=number` pairs."""
    is_whole: bool = True
    """False if these words might mean another move."""


class Choice(NamedTuple):
    mention: Mention
    is_marked: bool


class _Force(IntEnum):
    IMPLIED = 0  # "pass", "I would pass"
    STATED = 1  # "I choose pass"
    MARKED = 2  # "Move: pass"


class _Statement(NamedTuple):
    force: _Force
    sentence: int
    mention: Mention | None
    """`None` if what it chooses is not clearly one move."""


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE)


_FIRST, _REST = "\x01", "\x02"  # a mention's mask, which is as long as the mention
_MOVE = f"{_FIRST}{_REST}*+"
_OPENING = r"[-\s:,(\[{<→✅👉]{0,6}"
_FILLER = r"(?:(?:ok|okay|alright|sure|yes|well|so|thus|therefore|hence|now|finally),? ){0,3}"
_NOUN = r"(?:(?:my|the|our) )?(?:(?:final|chosen|selected) )?(?:move|answer|action|choice|decision)"
_LABEL = rf"{_OPENING}{_FILLER}(?:{_NOUN}|final)(?: is)?(?: ?[:=→]| -|$|(?=\n))"
_VERB = r"(?:choose|pick|select|take|play|use|show|make|do|go (?:with|for)|opt for|flick with)"
_OBJECT = rf"(?: to)?{_OPENING}(?:(?:the|a|an|my) )?(?:(?:move|action|option)\b)?{_OPENING}"
_I = (
    r"(?:(?:i think )?(?:i|we)(?:'ll| will| shall|(?:'m| am) going to|(?:'d| would) like to"
    r"|(?: have|'ve)? decided? to| want to)?(?: now| just)?|let's)"
)
_STATES = (
    rf"(?:{_I}(?: {_VERB}| chose)?|i(?:'m| am) (?:choosing|playing|going with)"
    rf"|(?:here is |here's )?{_NOUN}(?: i choose)?(?: is|:))"
)
_IMPLIES = (
    rf"(?:(?:i(?:'d| would| should) )?{_VERB}|i(?:'d| would| should)"
    r"|(?:i think )?(?:(?:the|my) )?best (?:move|choice|option|action)(?: here)?(?: is|:))"
)
_LEAD = rf"{_FILLER}(?:(?:(?P<states>{_STATES})|(?P<implies>{_IMPLIES})){_OBJECT})?"

_MARK = _pattern(_LABEL)
_MARKED_MOVE = _pattern(rf"(?:{_LABEL}){{1,3}}{_OPENING}{_LEAD}(?P<move>{_MOVE})")
_CLAUSE = _pattern(
    rf"(?:(?P<opens>^{_OPENING}|[,;] (?:so|therefore|thus),? )|(?:[,;]| -| so)(?: but| and)? )"
    rf"{_LEAD}(?P<move>{_MOVE})"
)
_CHOOSES = _pattern(
    rf"\b(?:{_I} (?:choose|pick|select|go with)|so {_I} {_VERB})\b(?! (?:this|that|it)\b)"
)
_SUPPOSES = _pattern(
    r"\b(?:if|unless|when|whenever|once|suppose|imagine|say|says|said|otherwise|normally|usually"
    r"|maybe|perhaps|then|later|next|last|previously|earlier|afterwards?|example"
    r"|after(?! \w+ing\b))\b"
    r"|(?:\b(?:not|cannot|never)|n't),"  # which reaches past an aside, to the verb after it
)
_DOUBTS = _pattern(
    r"\b(?:or|if|unless|but|however|maybe|perhaps|then|later|next|no|not|never|would|too|bad|worse"
    r"|worst|terrible|awful|weak|poor|wrong|mistake|blunder|avoid|reject(?:ed)?|illegal)\b|n't\b"
)
_TAKES_BACK = _pattern(
    rf"{_OPENING}(?:(?:but|hmm+|oh),? )?(?:(?:no|nope|wait|sorry)(?: wait)?(?:[,.!:]| -|$)"
    r"|(?:or|actually|instead|oops|correction|scratch that|never mind|on second thoughts?"
    r"|on reflection|just kidding|i changed? my mind|let me reconsider"
    r"|(?:that|this|it)(?: is|'s) (?:not legal|not allowed|illegal|wrong|a mistake))\b)"
)
_POINTS_BACK = _pattern(r"\b(?:the (?:first|former)|option \w)\b")
_TURNS_DOWN = _pattern(r"\b(?:or|not|never|avoid|reject|but|than|instead of|except):?$")

# What may follow a chosen move: nothing of weight, a reason, or a remark that raises no doubt.
_CLOSING = r"[\s)\]}>.!]*+"
_JOINT = r"[-\s,;:()\[\]}>!]*+"
_ENDS = _pattern(
    rf"(?:{_JOINT}(?:now|please|i think|it is|is (?:my (?:move|choice)|(?:the )?best(?: move)?)))?"
    rf"{_CLOSING}"
)
_REASON = _pattern(rf"{_JOINT}(?:(?:because|since|instead of|rather than)\b|(?:not|over) {_MOVE})")
_REMARK = _pattern(
    rf"{_JOINT}(?:to|for|as|which)\b|[)\]]?(?:[,;:!]| -| ?\()(?!{_JOINT}(?:and )?{_FIRST})"
)
_AGAIN = _pattern(rf"{_JOINT}({_MOVE})")
_ONLY_A_MOVE = _pattern(_MOVE + _CLOSING)
_BUT = _pattern(r"\b(?:but|however)\b")
_SENTENCE_END = re.compile(rf"(?<=[.?]) |(?<=!) (?=[A-Z{_FIRST}])|\n++")
_LONGEST_REMARK = 300


def choice_in(text: str, mentions: Iterable[Mention]) -> Choice:
    """Of mentions that overlap, the one that starts first counts."""
    return _Reply(text, mentions).choice()


class _Reply:
    def __init__(self, text: str, mentions: Iterable[Mention]) -> None:
        self._text, self._mentions = text, dict[int, Mention]()
        parts, done = [], 0
        for one in sorted(mentions, key=lambda one: one.start):
            if one.start >= done:
                parts += [text[done : one.start], _FIRST.ljust(one.end - one.start, _REST)]
                self._mentions[one.start], done = one, one.end
        self._masked = "".join(parts) + text[done:]
        self._spans = [*self._sentence_spans()]
        self._sentences = [self._masked[start:end] for start, end in self._spans]

    def _sentence_spans(self) -> Iterator[tuple[int, int]]:
        """A line that ends in a colon, or is only a label, runs on into the next."""
        masked, start, line = self._masked, 0, 0
        for gap in _SENTENCE_END.finditer(masked):
            runs_on = masked[gap.start() - 1] == ":" or _MARK.fullmatch(masked, line, gap.start())
            line = gap.end()
            if not runs_on or _MARK.match(masked[line : line + 80].partition("\n")[0]):
                yield start, gap.start()
                start = gap.end()
        yield start, len(masked)

    def choice(self) -> Choice:
        told = [one for n in range(len(self._spans)) for one in self._statements(n)]
        if not told:
            raise self._refusal("only mentions moves, and chooses none")
        answer = max(reversed(told), key=lambda one: one.force)
        if (mention := answer.mention) is None:
            words = quoted(self._text[slice(*self._spans[answer.sentence])])
            raise ActionError(f"{words} is not clearly one move; end with Move: and only the move")
        others = [one for one in told if not one.mention or one.mention.move != mention.move]
        has_drafts = any(one.mention and one.force == answer.force for one in others)
        is_marked = answer.force == _Force.MARKED
        if (
            (has_drafts and not is_marked)
            or any(one.sentence >= answer.sentence for one in others)
            or self._is_listed_with_another(answer.sentence, mention)
        ):
            raise self._refusal("chooses more than one move")
        if any(_TAKES_BACK.match(self._text, *span) for span in self._spans[answer.sentence + 1 :]):
            raise self._refusal("takes its answer back")
        is_frail = answer.force == _Force.IMPLIED or has_drafts
        if is_frail and self._is_weighed_further(answer.sentence, mention):
            raise self._refusal("goes on weighing moves after its answer")
        return Choice(mention, is_marked)

    def _refusal(self, cause: str) -> ActionError:
        return ActionError(f"{quoted(self._text)} {cause}; end with Move: and only the move")

    def _is_listed_with_another(self, sentence: int, mention: Mention) -> bool:
        """Whether the next sentence is nothing but another move."""
        return any(
            _ONLY_A_MOVE.fullmatch(self._masked, start, end)
            and self._mentions[start].move != mention.move
            for start, end in self._spans[sentence + 1 : sentence + 2]
        )

    def _is_weighed_further(self, sentence: int, mention: Mention) -> bool:
        end = self._spans[sentence][1]
        rivals = (one.move != mention.move for one in self._mentions.values() if one.start >= end)
        following = "".join(self._sentences[sentence + 1 : sentence + 2])
        return any(rivals) or bool(_DOUBTS.search(following) or _POINTS_BACK.search(following))

    def _statements(self, number: int) -> Iterator[_Statement]:
        sentence = self._sentences[number]
        is_rejected = number > 0 and _TURNS_DOWN.search(self._sentences[number - 1])
        if _MARK.match(sentence):
            yield _Statement(_Force.MARKED, number, None if is_rejected else self._marked(number))
        elif not is_rejected:
            yield from self._in_prose(number)

    def _marked(self, number: int) -> Mention | None:
        if found := _MARKED_MOVE.match(self._sentences[number].replace("\n", ":")):
            return self._meant(number, found, _Force.MARKED)
        told = [one.mention for one in self._in_prose(number) if one.force == _Force.STATED]
        return told[0] if len(told) == 1 else None

    def _in_prose(self, number: int) -> Iterator[_Statement]:
        if (sentence := self._sentences[number]).endswith("?"):
            return
        supposes = _SUPPOSES.search(sentence)
        end, has_statement = supposes.start() if supposes else len(sentence), False
        for found in _CLAUSE.finditer(sentence.replace("\n", " "), 0, end):
            force = _Force.STATED if found["states"] else _Force.IMPLIED
            has_lead = found["states"] or found["implies"]
            stands = has_lead or (found["opens"] is not None and self._stands_alone(number))
            if stands and (mention := self._meant(number, found, force)):
                has_statement = True
                yield _Statement(force, number, mention)
        if not has_statement and _CHOOSES.search(sentence, 0, end):
            yield _Statement(_Force.STATED, number, None)

    def _stands_alone(self, number: int) -> bool:
        """Whether a move with no lead-in may be an answer: first or last, and no item of a list."""
        if len(self._spans) == 1:
            return True
        if number not in (0, len(self._spans) - 1) or self._sentences[number].startswith("-"):
            return False
        before = self._masked[: self._spans[number][0]]
        paragraph = before.rpartition("\n\n")[2]
        in_list = ":\n" in paragraph or paragraph.endswith(f"{_REST}\n")
        return not in_list and not before.rstrip().endswith("?")

    def _meant(self, number: int, found: re.Match[str], force: _Force) -> Mention | None:
        """The move that was found, unless the rest of its sentence leaves it in doubt."""
        start, end = self._spans[number]
        mention = self._mentions[start + found.start("move")]
        place, end = mention.end, min(end, mention.end + _LONGEST_REMARK)
        if again := _AGAIN.match(self._masked, place, end):  # its name and its number
            if self._mentions[again.start(1)].move != mention.move:
                return None
            place = again.end()
        rest = self._masked[place:end]
        has_lead = force == _Force.MARKED or found["states"] or found["implies"]
        if _REASON.match(rest):
            is_clear = force == _Force.MARKED or not _BUT.search(rest)
        elif has_lead and _REMARK.match(rest):
            is_clear = not _DOUBTS.search(rest)
        else:
            is_clear = bool(_ENDS.fullmatch(rest))
        return mention if is_clear and mention.is_whole and not rest.endswith("?") else None
