"""Tables as a LaTeX document that compiles as it is, or one table as a float for a paper."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from math import ceil

from treeprune.errors import InputError
from treeprune.reports.table import Table, heading, one_line

_GREEK = {
    letter: unicodedata.name(letter).split()[-1].replace("LAMDA", "LAMBDA").lower()
    for letter in "αβγδεζηθικλμνξπρστυφχψω"
}
_GREEK |= {letter: _GREEK[letter.lower()].title() for letter in "ΓΔΘΛΞΠΣΦΨΩ"}
_ESCAPES = str.maketrans(
    {symbol: f"\\{symbol}" for symbol in "&%$#_{}"}
    | {letter: f"$\\{name}$" for letter, name in _GREEK.items()}
    # After a row's \\, a bare [ or * would be read as its argument.
    | {symbol: f"{{{symbol}}}" for symbol in "[]*"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        "±": r"$\pm$",
    }
)
_LIGATURE = re.compile(r"([-',])(?=\1)")
_NARROW = re.compile(r"[0-9a-ln-vx-z .,:;_/()\[\]'-]")
_ALWAYS_PRINTABLE = re.compile("[\x00-\x7f][\u0300-\u0327]?|[\u0370-\u1dff\u2e80-\U0010ffff]+")
"""Plain or accented Latin letters, and the scripts that get a stand-in in any encoding."""
_PREAMBLE = r"""\documentclass{article}
\usepackage[a4paper,landscape,margin=15mm]{geometry}
\usepackage{array,booktabs,graphicx,iftex,longtable}
\ifPDFTeX\IfFileExists{lmodern.sty}{\usepackage[T1]{fontenc}\usepackage{lmodern}}{}\fi
\setlength{\parindent}{0pt}\setlength{\LTleft}{0pt}
"""
_LINE_WIDTH = 759
"""The preamble's line width, in points."""
_COLUMN_GAP = 12
_LINES_A_PAGE = 34
_SHRINK = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
_PICTURE = (
    r"\IfFileExists{FILE}"
    r"{\includegraphics[width=0.7\linewidth,height=0.9\textheight,keepaspectratio]{FILE}}{}"
)


def as_latex(tables: Sequence[Table]) -> str:
    body = "\n\n".join(map(_table, tables))
    encoding = "\\ifPDFTeX\\usepackage[T1]{fontenc}\\fi\n" * _needs_t1(body)
    preamble = f"{_PREAMBLE}{encoding}{_stand_ins(body)}"
    return f"{preamble}\\begin{{document}}\\small\n\n{body}\n\n\\end{{document}}\n"


def as_latex_float(table: Table, label: str) -> str:
    """Give a `table` float that needs only the booktabs and graphicx packages.

    The title and the note are its caption. It shrinks if it is wider than the line.
    """
    if not re.fullmatch(r"[\w:./+-]+", label, re.ASCII):
        raise InputError(f'"{label}" cannot be a LaTeX label. Use A to Z, digits and _ : . / + -')
    title = table.title if table.title.endswith((".", "?", "!")) else f"{table.title}."
    layout = "".join(
        f"p{{{0.55 if column == table.columns[-1] else 0.3}\\linewidth}}"
        if table.holds_prose(column) and not table.holds_figures(column)
        else "lr"[table.holds_figures(column)]
        for column in table.columns
    )
    body = "\n".join(
        [
            f"\\caption{{{_escape(f'{title} {table.note}'.strip())}}}",
            f"\\label{{{label}}}\\smallskip",
            *_shrinking(table, layout, _body(table)),
        ]
    )
    return (
        "% Needs \\usepackage{booktabs,graphicx}\n\\begin{table}[tbp]\n\\centering\\small\n"
        f"{_local_stand_ins(body)}{body}\n\\end{{table}}\n"
    )


def _table(table: Table) -> str:
    """A longtable cannot shrink, so one that may be too wide is set a page at a time."""
    cells = table.printed_rows()
    widths = [_column_width(table, cells, index) for index in range(len(table.columns))]
    layout = "".join(
        f">{{\\raggedright\\arraybackslash}}p{{{width}pt}}"
        if _wraps(table, column)
        else "lr"[table.holds_figures(column)]
        for column, width in zip(table.columns, widths, strict=True)
    )
    lines, body = [f"\\subsection*{{{_escape(table.title)}}}"], _body(table)
    if sum(widths) + _COLUMN_GAP * len(widths) <= _LINE_WIDTH:
        lines += [f"\\begin{{longtable}}{{{layout}}}", r"\toprule", *_head(table)]
        lines += [r"\midrule\endhead", *body, r"\bottomrule", r"\end{longtable}"]
    else:
        for page in _pages(cells, widths):
            lines += [*_shrinking(table, layout, body[page]), r"\par\medskip"]
    lines.append(_escape(table.note))
    if table.picture:
        lines += ["", _PICTURE.replace("FILE", f"{table.picture.stem}.pdf")]
    return "\n".join(lines)


def _shrinking(table: Table, layout: str, body: Sequence[str]) -> list[str]:
    top = [_SHRINK, f"\\begin{{tabular}}{{{layout}}}", r"\toprule", *_head(table), r"\midrule"]
    return [*top, *body, r"\bottomrule", r"\end{tabular}}"]


def _pages(cells: Sequence[Sequence[str]], widths: Sequence[int]) -> Iterator[slice]:
    """Part the rows into runs that each fit the height of a page."""
    start, used = 0, 0
    for number, row in enumerate(cells):
        height = max(1, *(ceil(_width(c) / w) for c, w in zip(row, widths, strict=True)))
        if used and used + height > _LINES_A_PAGE:
            yield slice(start, number)
            start, used = number, 0
        used += height
    yield slice(start, None)


def _wraps(table: Table, column: str) -> bool:
    return table.holds_prose(column) and not table.holds_figures(column)


def _column_width(table: Table, cells: Sequence[Sequence[str]], index: int) -> int:
    """Return a width in points that is enough for a column, and its part of a shared heading."""
    column = table.columns[index]
    above, name = table.spans.get(column, ("", column))
    texts = [heading(name), *(row[index] for row in cells)]
    if _wraps(table, column):
        share = 0.55 if column == table.columns[-1] else 0.2
        return ceil(max(share * _LINE_WIDTH, *map(_width, " ".join(texts).split())))
    sharing = sum(own == above for own, _ in table.spans.values()) or 1
    return ceil(max(1, _width(above) / sharing, *map(_width, texts)))


def _width(text: str) -> float:
    """Overestimate a text's width in points. A character beyond Latin may get a stand-in."""
    return sum(
        50 if letter >= "\u0370" else 5.4 if _NARROW.match(letter) else 10 for letter in text
    )


def _head(table: Table) -> list[str]:
    """Columns that share a heading get it on a line above their own."""
    if not table.spans:
        return [_row(table.headings)]
    pairs = [table.spans.get(column, ("", column)) for column in table.columns]
    above, rules, first = [], [], 1
    for text, own in groupby(pairs, key=lambda pair: pair[0]):
        width = len(list(own))
        above.append(f"\\multicolumn{{{width}}}{{c}}{{{_escape(text)}}}")
        rules += [f"\\cmidrule(lr){{{first}-{first + width - 1}}}"] * bool(text)
        first += width
    return [" & ".join(above) + r" \\", "".join(rules), _row(heading(name) for _, name in pairs)]


def _body(table: Table) -> list[str]:
    return [
        " & ".join(
            f"\\textbf{{{_escape(cell)}}}" if (number, column) in table.bold else _escape(cell)
            for column, cell in zip(table.columns, row, strict=True)
        )
        + r" \\"
        for number, row in enumerate(table.printed_rows())
    ]


def _row(cells: Iterable[str]) -> str:
    return " & ".join(map(_escape, cells)) + r" \\"


def _escape(text: str) -> str:
    return _LIGATURE.sub(r"\1{}", one_line(text).translate(_ESCAPES))


def _needs_t1(body: str) -> bool:
    """LaTeX's default encoding puts accents on letters, but has no ogonek, ð or «."""
    letters = (unicodedata.normalize("NFD", letter) for letter in set(body))
    return not all(map(_ALWAYS_PRINTABLE.fullmatch, letters))


def _local_stand_ins(body: str) -> str:
    """Do what `_stand_ins` does, for one float in a document whose preamble is not ours."""
    lines = [r"\ifdefined\pdftexversion\fontencoding{T1}\selectfont\fi"] * _needs_t1(body)
    for letter in sorted(letter for letter in set(body) if not letter.isascii()):
        name = f"u8:\\detokenize{{{letter}}}\\endcsname"
        lines.append(
            f"\\ifcsname {name}\\else\\expandafter\\protected\\expandafter\\def\\csname {name}"
            f"{{{{[U+{ord(letter):04X}]}}}}\\fi"
        )
    return "".join(f"{line}\n" for line in lines)


def _stand_ins(body: str) -> str:
    """Have pdfLaTeX print the code point of a character that it lacks, where it would stop."""
    return "".join(
        f"\\ifPDFTeX\\ifcsname u8:\\detokenize{{{letter}}}\\endcsname\\else"
        f"\\DeclareUnicodeCharacter{{{ord(letter):04X}}}{{{{[U+{ord(letter):04X}]}}}}\\fi\\fi\n"
        for letter in sorted(set(body))
        if not letter.isascii()
    )
