"""Split text into Penn-style tokens with their character offsets.

The conventions are those of the Clarke-Lapata corpora: `do n't`, `director 's` and `$ 4.5m` are
two tokens each; `cannot`, `£2,500`, `80,000-ton` and `U.S.` are one.

spaCy's and NLTK's tokenizers take seconds to import. spaCy's is also quadratic on a run of
punctuation, and NLTK's cuts up URLs, e-mail addresses and words with curly apostrophes.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import regex


@dataclass(frozen=True, slots=True)
class Token:
    """A token is a span of its source without whitespace: `text == source[start:end]`."""

    text: str
    start: int
    end: int


def _as_written(words: str) -> frozenset[str]:
    return frozenset(words.split())


def _with_capitals(words: str) -> frozenset[str]:
    return _as_written(words) | _as_written(words.upper())


# These abbreviations lead on to another word, and so never end a sentence.
LEADING_ABBREVIATIONS = _with_capitals(
    "Mr. Mrs. Ms. Mx. Messrs. Mme. Dr. Drs. Prof. Rev. Fr. Hon. Rt. Pres. Gov. Govs. Sen. Sens. "
    "Rep. Reps. Atty. Gen. Col. Maj. Capt. Lt. Sgt. Cpl. Pvt. Pfc. Spc. Adm. Cmdr. Brig. Det. "
    "Insp. Supt. Const. Asst. Mt. Ft. e.g. i.e. cf. viz. vs. Vs."
) | {"v."}
_ABBREVIATIONS = (
    LEADING_ABBREVIATIONS
    | _with_capitals(
        "Jan. Feb. Apr. Aug. Sep. Sept. Oct. Nov. Dec. Tue. Tues. Thu. Thur. Thurs. Fri. Jr. Sr. "
        "Esq. St. Ste. Ave. Blvd. Rd. Hwy. Inc. Corp. Co. Cos. Ltd. Pty. Pte. Bros. Mfg. Dept. "
        "Univ. Assn. Assoc. Govt. Ph.D. etc. approx. dept. govt. ibid. incl. misc. pp."
    )
    # In capitals these are ordinary words or postal codes.
    | _as_written(
        "Mar. Jun. Jul. Mon. Wed. Ala. Ariz. Ark. Calif. Colo. Conn. Del. Fla. Ga. Ill. Ind. Kan. "
        "Ky. La. Md. Mass. Mich. Minn. Miss. Mo. Mont. Neb. Nev. Okla. Ont. Ore. Pa. Tenn. Tex. "
        "Va. Vt. Wash. Wis. Wyo. W.Va. al. ft. lb. lbs. oz. sq."
    )
)
# These are abbreviations only before a number: compare "No. 10" with "She said no."
_NUMBERED = re.compile(r"(?i:nos?|vol|figs?|art|ch|sec|eq|ext|tel|est|rs|p|c|ca)\.\s{0,3}\d")
_INITIALS = regex.compile(r"(?!I\.$)\p{Lu}\.|(?:\p{Lu}\p{Ll}?\.|\p{Ll}\.){2,8}")

# The standard library's \S is exactly "not str.isspace"; that of `regex` is not.
_CHUNK = re.compile(r"\S+")
_LETTER = r"[\p{L}\p{N}\p{M}\p{Cf}_]"
_IN_URL = r"""[^.,;:!?'’"“”‘«»`<>()\[\]{}—…]"""
# Every repeat is possessive or bounded, which keeps the scan linear on any input.
_TOKEN = regex.compile(
    rf"""
    (?:
        (?i:[a-z]{{2,12}}://|www\.|mailto:|[a-z\d][a-z\d.-]{{0,63}}\.[a-z]{{2,6}}/)   # URL
        (?:[.,;:!?']*+(?:{_IN_URL}|\([^()]{{0,200}}+\)|\[[^\[\]]{{0,200}}+\]))++
      | </?[A-Za-z][A-Za-z\d]{{0,20}}/?> | &\#?[A-Za-z\d]{{2,8}}; | -[LR][RSC]B-      # markup
      | (?: >?[:;]['-]?(?:\){{1,5}}|\({{1,5}}) | ^[:;=]-?[DPpOo3/\\|*\])(] | [:;]-[DPp]  # emoticon
          | ^</?3(?![.,]\d|%) | \^[_.-]?\^ | -_- | >[_.]< | \\o/ | ¯\\_\(ツ\)_/¯
        )(?!{_LETTER})
      | ['’](?i:s|re|ve|ll|d|m|em|til|tis|twas|n['’]|\d\ds?)(?![-'’]?{_LETTER}|[.,]\d)  # 's, '90s
      | [A-Z]{{1,3}}\$(?!\p{{L}})                                                     # US$
      | (?P<word>
            (?: (?<!{_LETTER}|[.)\]])(?:[\#@]|[-+−]?\.(?=\d)|[-+−](?=\d)) | ^- | (?!\$)\p{{Sc}} )?
            {_LETTER}++
            (?: (?: [-‐‑.'’/\\&@+=*%$°·^~|] | \.[-/] | (?<=\d)[,:–](?=\d) ) {_LETTER}++ )*+
            (?: -$ | (?<=\b[A-Z])(?:\+\+?|\#)(?!{_LETTER}) )?                         # pre-, C++
        )
      | \.{{2,}}+ | [!?]++ | `` | '' | ‘‘ | ’’
      | (?P<repeated>[-–—*=\#~+/$])(?P=repeated)*+
      | \p{{Regional_Indicator}}{{2}}
      | .
    )
    # Accents, skin tones and joined emoji belong to whatever they follow.
    (?: \u200d\p{{Extended_Pictographic}} | [\p{{M}}\p{{Cf}}\p{{Emoji_Modifier}}] )*+
    """,
    regex.VERBOSE | regex.DOTALL,
)
_CLITIC = re.compile(r"(?i:n['’]t|['’](?:s|re|ve|ll|d|m))$")
_LONGEST_CLITIC = 3


def tokenize(text: str) -> list[Token]:
    """Return the tokens of `text` in order; they cover all but its whitespace exactly once."""
    tokens = []
    for chunk in _CHUNK.finditer(text):
        start, stop = chunk.span()
        if chunk[0].isalnum():
            tokens.append(Token(chunk[0], start, stop))
            continue
        for end in _token_ends(text, start, stop):
            tokens.append(Token(text[start:end], start, end))
            start = end
    return tokens


def is_abbreviation(word: str) -> bool:
    """Say whether the full stop that ends `word` is part of it, as in `Dr.`, `a.m.` or `J.`."""
    return word in _ABBREVIATIONS or _INITIALS.fullmatch(word) is not None


def _token_ends(text: str, start: int, stop: int) -> Iterator[int]:
    """Yield where in `text` each token of the unspaced stretch `text[start:stop]` ends."""
    chunk = text[start:stop]
    position = 0
    while match := _TOKEN.match(chunk, position):
        first, position = match.span()
        if match["word"] is None:
            yield start + position
        elif (
            chunk.startswith(".", position)
            and not chunk.startswith("...", position, position + 3)
            and (
                is_abbreviation(chunk[first : position + 1]) or _NUMBERED.match(text, start + first)
            )
        ):
            position += 1
            while position < len(chunk) and unicodedata.category(chunk[position])[0] == "M":
                position += 1
            yield start + position
        else:
            yield from _clitic_ends(text, start + first, start + position)


def _clitic_ends(text: str, start: int, end: int) -> list[int]:
    """Return where the stem and each clitic of a word end: `should`, `n't`, `'ve`."""
    ends = [end]
    while clitic := _CLITIC.search(text, max(start + 1, ends[-1] - _LONGEST_CLITIC), ends[-1]):
        ends.append(clitic.start())
    return ends[::-1]


_INVISIBLE = regex.compile(r"\p{Cf}")
_DASH = re.compile(r"[-‐‑‒–—―]{2,}|[‒–—―]")
_ELLIPSIS = re.compile(r"\.{2,}")
_QUOTES = {"“": "``", "„": "``", "«": "``", "‘‘": "``", "”": "''", "»": "''"}
_PLAIN_CHARACTERS = str.maketrans(
    {"’": "'", "‘": "'", "ʼ": "'", "‐": "-", "‑": "-", "–": "-", "…": "..."}
)
SPEECH_VERBS = _with_capitals(
    "said says asked asks added adds told replied answered wrote explained cried shouted yelled "
    "whispered exclaimed demanded wondered"
)


def plain_forms(words: Sequence[str]) -> list[str]:
    """Spell one sentence's words as the training corpora do, for models to read.

    Double quotes become `` and '', apostrophes straight, dashes --- and ellipses three full stops.
    Accents are composed, and invisible format characters go unless they are the whole word.
    """
    forms = [word if word.isascii() and word.isalnum() else _plain_form(word) for word in words]
    last_word = max((i for i, form in enumerate(forms) if form[:1].isalnum()), default=-1)
    quoting = False
    for index, form in enumerate(forms):
        if form == '"':
            closes = quoting or index > max(last_word, 0) or _closes_earlier_quote(forms, index)
            forms[index] = "''" if closes else "``"
        if forms[index] in ("``", "''"):
            quoting = forms[index] == "``"
    return forms


def _plain_form(word: str) -> str:
    visible = unicodedata.normalize("NFC", _INVISIBLE.sub("", word)) or word
    if _DASH.fullmatch(visible):
        return "---"
    plain = _QUOTES.get(visible) or visible.translate(_PLAIN_CHARACTERS)
    return "..." if _ELLIPSIS.fullmatch(plain) else plain


def _closes_earlier_quote(forms: Sequence[str], index: int) -> bool:
    """Spot the quote in `it is over," she said`, which an earlier sentence opened."""
    before = forms[index - 1] if index else ""
    return before in (".", "?", "!") or (
        before == ","
        and forms[max(index - 2, 0)] not in SPEECH_VERBS
        and not SPEECH_VERBS.isdisjoint(forms[index + 1 : index + 5])
    )
