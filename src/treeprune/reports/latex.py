"""Tables as a LaTeX document that compiles as it is."""

import re
from collections.abc import Iterable, Sequence

from treeprune.reports.table import Table, one_line

_ESCAPES = str.maketrans(
    {symbol: f"\\{symbol}" for symbol in "&%$#_{}"}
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
_PREAMBLE = r"""\documentclass{article}
\usepackage[a4paper,landscape,margin=15mm]{geometry}
\usepackage{array,booktabs,graphicx,iftex,longtable}
\ifPDFTeX\usepackage[T1]{fontenc}\usepackage{lmodern}\fi
\setlength{\parindent}{0pt}\setlength{\LTleft}{0pt}
"""
_PICTURE = (
    r"\IfFileExists{FILE}"
    r"{\includegraphics[width=0.7\linewidth,height=0.9\textheight,keepaspectratio]{FILE}}{}"
)


def as_latex(tables: Sequence[Table]) -> str:
    body = "\n\n".join(map(_table, tables))
    return (
        f"{_PREAMBLE}{_stand_ins(body)}\\begin{{document}}\\small\n\n{body}\n\n\\end{{document}}\n"
    )


def _table(table: Table) -> str:
    layout = "".join(_column(table, column) for column in table.columns)
    lines = [
        f"\\subsection*{{{_escape(table.title)}}}",
        f"\\begin{{longtable}}{{{layout}}}",
        r"\toprule",
        _row(table.headings),
        r"\midrule\endhead",
        *map(_row, table.printed_rows()),
        r"\bottomrule",
        r"\end{longtable}",
        _escape(table.note),
    ]
    if table.picture:
        lines += ["", _PICTURE.replace("FILE", f"{table.picture.stem}.pdf")]
    return "\n".join(lines)


def _column(table: Table, column: str) -> str:
    if table.holds_prose(column):
        share = 0.55 if column == table.columns[-1] else 0.2
        return f">{{\\raggedright\\arraybackslash}}p{{{share}\\linewidth}}"
    return "r" if table.holds_figures(column) else "l"


def _row(cells: Iterable[str]) -> str:
    return " & ".join(map(_escape, cells)) + r" \\"


def _escape(text: str) -> str:
    return _LIGATURE.sub(r"\1{}", one_line(text).translate(_ESCAPES))


def _stand_ins(body: str) -> str:
    """Have pdfLaTeX print the code point of a character that it lacks, where it would stop."""
    return "".join(
        f"\\ifPDFTeX\\ifcsname u8:\\detokenize{{{letter}}}\\endcsname\\else"
        f"\\DeclareUnicodeCharacter{{{ord(letter):04X}}}{{{{[U+{ord(letter):04X}]}}}}\\fi\\fi\n"
        for letter in sorted(set(body))
        if not letter.isascii()
    )
