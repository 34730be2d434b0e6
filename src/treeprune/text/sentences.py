"""Split prose into sentences of tokens, only ever at whitespace."""

import re
import unicodedata
from collections.abc import Sequence

from treeprune.text.tokens import (
    LEADING_ABBREVIATIONS,
    SPEECH_VERBS,
    Token,
    is_abbreviation,
    tokenize,
)

_LINE_BREAK = re.compile(r"\r\n|[\n\r\v\f\x1c-\x1e\x85\u2028\u2029]")
_BULLET = re.compile(r"[-*+]\s|[•◦‣▪●·]|\#{1,6}\s")
_ITEM_NUMBER = re.compile(r"(?:\d{1,3}[.)]|[a-z]\)|\((?:\d{1,2}|[a-z]|[ivx]{1,4})\))(?=\s)")
_FIRST_NUMBER = re.compile(r"\(?[1ai][.)]")
_FINAL_MARKS = ".!?…。！？؟।"
_CLOSERS = frozenset([*")]}”’»›）」』", "''", "’’", "-RRB-"])
_STRAIGHT_QUOTES = frozenset("\"'")
_OPENERS = frozenset([*"([{“‘«‹„\"'*", "``", "''", "‘‘"])
# These may stand between a sentence's final mark and the space after it.
_TRAILER = re.compile(r"""[)\]}”’»›）」』"'*_]+|</\w+>|-RRB-""")
_EMOTICON = re.compile(r"[:;=]['-]?[()DP]+|<3")
_FOOTNOTES = re.compile(r"""[)”’"']{0,3}(?:\[\d{1,3}\]){1,9}""")
# After "U.S." or "…", a capital starts a sentence only in these words, which are seldom in names.
_SENTENCE_STARTERS = re.compile(
    "A|An|The|This|That|These|Those|There|Then|He|She|It|We|They|You|His|Her|Its|Our|Their|My|"
    "Your|But|And|Yet|So|However|Meanwhile|Although|Because|If|When|While|What|Why|How|Who|Where|"
    "In|On|At|As|For|After|Before|Since|Some|Many|Most|Both|Nobody|Everyone|Now|According"
)
_HEADING = re.compile(r"#{1,6}\s")
_LONGEST_TITLE = 150
_LOOKAHEAD = 4


def split_sentences(text: str) -> list[list[Token]]:
    """Return the tokens of `text`, with offsets into it, grouped into sentences.

    A blank line always ends a sentence. A single line break does so only before a list item,
    or after a title.

    """
    tokens = tokenize(text)
    sentences = []
    first = 0
    mark: int | None = None  # The token at which the current sentence may have ended.
    open_quotes: set[str] = set()
    in_list = bool(tokens) and _ITEM_NUMBER.match(text, tokens[0].start) is not None
    for index, token in enumerate(tokens):
        if index and (gap := text[tokens[index - 1].end : token.start]):
            breaks = 0 if gap == " " else len(_LINE_BREAK.findall(gap)) + gap.count("\u2029")
            new_item = breaks > 0 and _starts_item(text, token, in_list=in_list or breaks > 1)
            if (
                breaks > 1
                or new_item
                or (breaks > 0 and _follows_title(text, tokens[index - 1], token, tokens[0]))
                or (
                    mark is not None
                    and not _is_item_number(text, tokens[first], tokens[index - 1])
                    and (breaks > 0 or not _is_emoji(token))
                    and not _is_spaced_closer(tokens, index, open_quotes)
                    and _ends_sentence(tokens, first, mark, index)
                )
            ):
                sentences.append(tokens[first:index])
                first, mark = index, None
                open_quotes.clear()
                in_list = new_item or (in_list and breaks < 2)
        if token.text in _STRAIGHT_QUOTES:
            open_quotes ^= {token.text}
        if token.text[0] in _FINAL_MARKS and not token.text[-1].isalnum():
            mark = index
        elif token.text[-1] == "." and is_abbreviation(token.text):
            mark = None if token.text in LEADING_ABBREVIATIONS else index
        elif mark is not None and not _trails_mark(text, tokens[mark], token):
            mark = None
    if tokens:
        sentences.append(tokens[first:])
    return sentences


def _starts_item(text: str, token: Token, *, in_list: bool) -> bool:
    """Say whether a line opens a list item. Wrapped prose may also open one with "25. "."""
    if _BULLET.match(text, token.start):
        return True
    number = _ITEM_NUMBER.match(text, token.start)
    return number is not None and (in_list or _FIRST_NUMBER.fullmatch(number[0]) is not None)


def _follows_title(text: str, last: Token, token: Token, first: Token) -> bool:
    """Say whether `token` follows a Markdown heading, or a first line too short to be wrapped."""
    near = max(0, last.end - _LONGEST_TITLE)
    start = text.rfind("\n", near, last.end) + 1
    line = text[start : last.end] if start or not near else ""
    if _HEADING.match(line):
        return True
    following = text[token.start : token.start + 2 * _LONGEST_TITLE].partition("\n")[0]
    is_short = 0 < 1.5 * (len(line) + len(token.text)) < len(following)
    return start <= first.start and is_short and last.text[-1].isalnum() and token.text[0].isupper()


def _is_item_number(text: str, first: Token, last: Token) -> bool:
    number = _ITEM_NUMBER.match(text, first.start)
    return number is not None and number.end() == last.end


def _is_emoji(token: Token) -> bool:
    return unicodedata.category(token.text[0]) == "So" or bool(_EMOTICON.fullmatch(token.text))


def _trails_mark(text: str, mark: Token, token: Token) -> bool:
    """Say whether `token` is a closing quote, bracket or tag, an emoji, or in a footnote: [12]."""
    if _is_emoji(token) or (_TRAILER.match(token.text) and not token.text[-1].isalnum()):
        return True
    footnotes = _FOOTNOTES.match(text, mark.end)
    return footnotes is not None and token.end <= footnotes.end()


def _is_spaced_closer(tokens: Sequence[Token], index: int, open_quotes: set[str]) -> bool:
    """Spot a closing quote or bracket that stands apart, as in tokenised text."""
    token = tokens[index]
    if token.text not in _CLOSERS and token.text not in open_quotes:
        return False
    return not any(
        after.start == token.end and after.text[0].isalnum()
        for after in tokens[index + 1 : index + 2]
    )


def _ends_sentence(tokens: Sequence[Token], first: int, mark: int, following: int) -> bool:
    """Decide if the sentence from `first`, with a final mark at `mark`, ends before `following`."""
    upcoming = [token.text for token in tokens[following : following + _LOOKAHEAD]]
    word = next((text for text in upcoming if text not in _OPENERS), upcoming[0])
    if word[0] in _FINAL_MARKS + ",;:" and not word[-1].isalnum():
        return False
    ending = tokens[mark].text
    if ending[0] not in _FINAL_MARKS or ending.startswith(("..", "…")):
        return _SENTENCE_STARTERS.fullmatch(word) is not None
    is_enclosed = mark + 1 < following
    if word.islower():
        # A lower-case word starts a sentence only if this sentence also began in lower case.
        return not is_enclosed and tokens[first].text.islower()
    if ending[0] in "!?" and is_enclosed:
        is_aside = tokens[following - 1].text == ")" and tokens[first].text != "("
        is_attributed = upcoming[0] == word and not SPEECH_VERBS.isdisjoint(upcoming[:3])
        return not is_aside and not is_attributed
    return True
