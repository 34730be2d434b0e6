"""Knight and Marcu's (2002) channel, over DS trees as in Daumé and Marcu (2002).

A node that stays scores p(short rule) · p(long rule | short rule), and one that goes scores
p(long rule), as the channel must have grown it. Counts are smoothed as Witten and Bell do.
"""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import compress, pairwise
from typing import Any

from treeprune.models.statistical.scores import Labelled, NodeScores, choices, sentence_roots
from treeprune.trees.brackets import ROOT
from treeprune.trees.tree import Tree

Production = tuple[str, ...]
"""A production is a parent's tag followed by its children's tags."""
Expansion = tuple[Production, tuple[bool, ...]]
_END = ""


class SmoothedCounts:
    """These counts estimate p(outcome | context) with Witten-Bell smoothing.

    The more distinct outcomes a context has, the more weight the simpler estimate gets.
    """

    def __init__(self) -> None:
        self.pairs, self.totals, self.types = Counter[Any](), Counter[Any](), Counter[Any]()

    def add(self, context: object, outcome: object, count: int) -> None:
        self.types[context] += (context, outcome) not in self.pairs
        self.pairs[context, outcome] += count
        self.totals[context] += count

    def probability(self, context: object, outcome: object, simpler: float) -> float:
        types = self.types[context] or 1
        return (self.pairs[context, outcome] + types * simpler) / (self.totals[context] + types)


class Grammar:
    """A grammar estimates p(children | parent), backing off to a Markov chain over the children."""

    def __init__(self, tags: int) -> None:
        self.rules, self.chain, self.alone, self.tags = (
            SmoothedCounts(),
            SmoothedCounts(),
            SmoothedCounts(),
            tags,
        )

    def add(self, rule: Production, count: int) -> None:
        self.rules.add(rule[0], rule, count)
        for before, tag in pairwise((_END, *rule[1:], _END)):
            self.chain.add((rule[0], before), tag, count)
            self.alone.add(rule[0], tag, count)

    def probability(self, rule: Production) -> float:
        parent, chained = rule[0], 1.0
        for before, tag in pairwise((_END, *rule[1:], _END)):
            alone = self.alone.probability(parent, tag, 1 / self.tags)
            chained *= self.chain.probability((parent, before), tag, alone)
        return self.rules.probability(parent, rule, chained)


def _short(rule: Production, kept: Sequence[bool]) -> Production:
    return (rule[0], *compress(rule[1:], kept))


def _rules(tree: Tree) -> dict[int, tuple[Production, list[int]]]:
    """Map each node above the parts of speech to its production and its children.

    In a DS tree, the node above a sentence's parse is labelled ROOT.
    """
    children, roots = tree.children(), set(sentence_roots(tree))
    return {
        node: ((ROOT if node in roots else tree.labels[node], *(tree.labels[c] for c in own)), own)
        for node, own in enumerate(children)
        if own and (len(own) > 1 or children[own[0]])
    }


def count_expansions(pairs: Iterable[Labelled], *, discourse: bool) -> Counter[Expansion]:
    """Count how often each production keeps each subset of its children.

    Either the discourse nodes are counted or the syntax nodes. A dropped node keeps no child.
    """
    counts = Counter[Expansion]()
    for tree, keep in pairs:
        kept, roots = tree.kept_nodes(keep), set(sentence_roots(tree))
        in_parse = [0 in roots]
        for node in range(1, len(tree)):
            in_parse.append(node in roots or in_parse[tree.parents[node]])
        for node, (rule, children) in _rules(tree).items():
            if in_parse[node] != discourse:
                counts[rule, tuple(kept[child] for child in children)] += 1
    return counts


class NoisyChannel:
    def __init__(self, counts: Counter[Expansion]) -> None:
        self.counts = counts
        self.tags = 2 + len({tag for rule, _ in counts for tag in rule})
        self.long, self.short = Grammar(self.tags), Grammar(self.tags)
        self.expansions, self.insertions, self.stays = (
            SmoothedCounts(),
            SmoothedCounts(),
            SmoothedCounts(),
        )
        for (rule, kept), count in counts.items():
            self.long.add(rule, count)
            if not any(kept):
                continue
            self.short.add(_short(rule, kept), count)
            self.expansions.add(_short(rule, kept), (rule, kept), count)
            self.insertions.add(rule[0], _END, count * (1 + sum(kept)))
            for tag, stays in zip(rule[1:], kept, strict=True):
                self.stays.add((rule[0], tag), stays, count)
                if not stays:
                    self.insertions.add(rule[0], tag, count)

    def expansion(self, rule: Production, kept: tuple[bool, ...]) -> float:
        """Return p(long | short). The back-off draws tags for each gap until it draws an end."""
        added = [tag for tag, stays in zip(rule[1:], kept, strict=True) if not stays]
        draws = [*added, *[_END] * (1 + sum(kept))]
        filled = math.prod(self.insertions.probability(rule[0], t, 1 / self.tags) for t in draws)
        return self.expansions.probability(_short(rule, kept), (rule, kept), filled)

    def score(self, trees: Sequence[Tree]) -> list[NodeScores]:
        return list(map(self._score, trees))

    def _score(self, tree: Tree) -> NodeScores:
        """Score a tree. The node weights only guide the search: `_rule` subtracts them again."""
        rules, staying = _rules(tree), [1.0] * len(tree)
        for node in choices(tree):
            context = (rules[tree.parents[node]][0][0], tree.labels[node])
            staying[node] = self.stays.probability(context, True, 0.5)
        guide = NodeScores.independent(tree, staying)
        return NodeScores(guide.weights, staying, partial(self._rule, rules, staying))

    def _rule(
        self,
        rules: dict[int, tuple[Production, list[int]]],
        staying: Sequence[float],
        node: int,
        kept: tuple[bool, ...],
    ) -> float:
        if node not in rules:
            return 0.0
        rule, children = rules[node]
        chances = (min(max(staying[child], 1e-6), 1 - 1e-6) for child in children)
        guess = sum(math.log(p if k else 1 - p) for p, k in zip(chances, kept, strict=True))
        joint = self.short.probability(_short(rule, kept)) * self.expansion(rule, kept)
        own = math.log(joint + 1e-300) - math.log(self.long.probability(rule) + 1e-300)
        return own - guess * (len(children) > 1)

    def stored(self) -> dict[str, Any]:
        return {"expansions": [[*expansion, count] for expansion, count in self.counts.items()]}

    @classmethod
    def restored(cls, stored: dict[str, Any]) -> "NoisyChannel":
        rows = stored["expansions"]
        return cls(Counter({(tuple(rule), tuple(kept)): int(n) for rule, kept, n in rows}))
