"""LaTeX that pdflatex compiles with its standard packages."""

from collections.abc import Iterable
from functools import cache
from typing import Any

_PREAMBLE = r"""\documentclass[11pt]{article}
\usepackage[T1]{fontenc}
\usepackage[margin=2cm]{geometry}
\usepackage{amsmath,amssymb,textcomp}
\setlength{\parindent}{0pt}
\setlength{\parskip}{6pt}
\raggedright
\begin{document}"""

_SCRIPTS = {"_": ("₀₁₂₃₄₅₆₇₈₉₊₋ₜᵢⱼₖₙ", "0123456789+-tijkn"), "^": ("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ᵀⁿ", "0123456789+-Tn")}
_SYMBOLS = {
    ord(char): rf"\ensuremath{{{{}}{sign}{{{plain}}}}}"
    for sign, pair in _SCRIPTS.items()
    for char, plain in zip(*pair, strict=True)
} | {ord("["): "{[}", ord("*"): "{*}", ord('"'): r"\textquotedbl{}", ord("√"): r"\ensuremath{\surd}"}
_SYMBOLS |= {ord("⏎"): r"\ensuremath{\hookleftarrow}", ord("⇥"): r"\ensuremath{\to\!\!|}"}


@cache
def _encoder() -> Any:
    from pylatexenc.latexencode import RULE_DICT, UnicodeToLatexConversionRule, UnicodeToLatexEncoder

    return UnicodeToLatexEncoder(
        conversion_rules=[UnicodeToLatexConversionRule(RULE_DICT, _SYMBOLS), "defaults"],
        unknown_char_policy="unihex",
        unknown_char_warning=False,
    )


def text(content: str) -> str:
    """[ and * are braced, since after a row's end they would be read as its arguments."""
    return str(_encoder().unicode_to_latex(" ".join(content.split())))


def table(rows: list[list[str]]) -> str:
    header, *body = (" & ".join(row) + r" \\" for row in rows)
    return "\n".join(
        [rf"\begin{{tabular}}{{l|{'l' * (len(rows[0]) - 1)}}}", header, r"\hline", *body, r"\end{tabular}"]
    )


def document(paragraphs: Iterable[str]) -> str:
    return "\n\n".join([_PREAMBLE, *paragraphs, r"\end{document}"])
