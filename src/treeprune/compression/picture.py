"""Show a result as HTML, with its deletions, its trees, and a slider for its length.

Every position of the slider is worked out here. The browser only swaps them, and what it
starts from is complete, so a reader without scripts still sees the result.
"""

import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from functools import cache
from itertools import accumulate, groupby, pairwise

from jinja2 import Environment

from treeprune.compression import layout
from treeprune.compression.result import Compression, at_other_lengths
from treeprune.files.templates import html_templates

# The scale runs from orange through grey to blue, which most colour-blind readers can tell apart.
_LOW, _MIDDLE, _HIGH = (245, 158, 66), (233, 233, 230), (88, 166, 232)
# Each slider stop costs one decoding and one copy of the text, so a long text gets fewer.
_FEWEST_STOPS, _MOST_STOPS, _TOKENS_IN_ALL_STOPS = 4, 40, 8000


@dataclass(frozen=True)
class _Stop:
    """A stop holds everything that changes when the slider moves."""

    text: str
    length: str
    runs: list[str]
    """This is the source in pieces, which are alternately kept and deleted."""
    nodes: str
    """This has a digit for each node of each tree in turn: 1 if it stays, and otherwise 0."""
    warnings: str


@dataclass(frozen=True, slots=True)
class _Node:
    box: layout.Box
    name: str
    probability: float
    keep: bool


def page(results: Iterable[Compression]) -> Iterator[str]:
    """Stream a self-contained HTML page, one result at a time."""
    return _templates().get_template("page.html").generate(figures=map(_figure, results))


def fragment(result: Compression) -> str:
    """Render one result as HTML to embed in another page, such as a notebook."""
    return _templates().get_template("fragment.html").render(figure=_figure(result))


@cache
def _templates() -> Environment:
    environment = html_templates("treeprune.compression")
    environment.globals |= {"layout": layout, "colour": _colour}
    return environment


def _figure(result: Compression) -> dict[str, object] | None:
    if not result.tokens:
        return None
    lengths = _lengths(result)
    stops = [_stop(other, is_own=other is result) for other in lengths]
    own = lengths.index(result)
    return {
        "stops": json.dumps([asdict(stop) for stop in stops], ensure_ascii=False),
        "last": len(stops) - 1,
        "own": own,
        "shown": stops[own],
        "trees": _trees(result),
    }


def _lengths(result: Compression) -> list[Compression]:
    """Return the result and other distinct compressions of its source, shortest first."""
    most = min(_MOST_STOPS, max(_FEWEST_STOPS, _TOKENS_IN_ALL_STOPS // len(result.tokens)))
    by_text = {other.text: other for other in [*at_other_lengths(result, most=most), result]}
    return [by_text[text] for text in sorted(by_text, key=lambda t: (len(t.split()), len(t)))]


def _stop(result: Compression, *, is_own: bool) -> _Stop:
    kept, words = len(result.text.split()), len(result._document.text.split())
    length = f"{kept:,} of {words:,} {'word' if words == 1 else 'words'}"
    nodes = "".join(
        "01"[stays]
        for tree, positions in result._document.sentences()
        for stays in tree.kept_nodes([result.tokens[n].keep for n in positions])
    )
    return _Stop(
        result.text,
        f"{length} (as requested)" if is_own else length,
        _runs(result),
        nodes,
        " ".join(result.warnings),
    )


def _runs(result: Compression) -> list[str]:
    cuts, source = [0], result._document.text
    for keep, group in groupby(result.tokens, key=lambda token: token.keep):
        if not keep:
            deleted = list(group)
            cuts += [deleted[0].start, deleted[-1].end]
    return [source[start:end] for start, end in pairwise([*cuts, len(source)])]


def _trees(result: Compression) -> Iterator[tuple[layout.Layout, list[_Node]]]:
    """Lay out each tree. Models score words, so a phrase gets the mean probability of its words."""
    for parsed, positions in result._document.sentences():
        tokens = result.tokens[positions.start : positions.stop]
        tree = parsed.with_words([token.text for token in tokens])
        sums = [0.0, *accumulate(token.probability for token in tokens)]
        means = [(sums[span.stop] - sums[span.start]) / len(span) for span in tree.spans()]
        kept = tree.kept_nodes([token.keep for token in tokens])
        placed = layout.lay_out(tree)
        yield placed, list(map(_Node, placed.boxes, tree.labels, means, kept))


def _colour(probability: float) -> str:
    end, share = _HIGH if probability > 0.5 else _LOW, abs(2 * probability - 1)
    channels = (round(a + share * (b - a)) for a, b in zip(_MIDDLE, end, strict=True))
    return f"#{bytes(channels).hex()}"
