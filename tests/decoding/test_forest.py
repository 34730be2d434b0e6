"""The forest search against brute force."""

import math
import random
from itertools import compress, product

import pytest
from hypothesis import given
from hypothesis import strategies as st
from random_trees import small_trees

from treeprune import parse_tree
from treeprune.decoding.headlines import best_headline
from treeprune.decoding.systems import SystemScorer, headline_candidates
from treeprune.models.scorer import Hint
from treeprune.models.statistical.language import LanguageModel
from treeprune.models.statistical.ngrams import kneser_ney
from treeprune.models.statistical.noisy_channel import NoisyChannel, count_expansions
from treeprune.models.statistical.scores import NodeScores, choices
from treeprune.models.statistical.system import Search, System
from treeprune.text.opening import ParsedArticle
from treeprune.text.tokens import tokenize
from treeprune.trees.discourse import graft

WORDS = ["A", "Bb", "Cccc", "Éé"]
TEXT = [["a", "bb", "a"], ["bb", "cccc"], ["cccc", "a", "bb", "bb"]]
LANGUAGE = LanguageModel(*(kneser_ney(own, ["a", "bb", "cccc"]) for own in (TEXT, TEXT[:1])))
EXACT = Search(beam=10**6, sentences=2, constraints=False, language_weight=0.7, word_bonus=0.8)


def article_of(trees, chance):
    trees = [tree.with_words(chance.choices(WORDS, k=len(tree.leaves()))) for tree in trees]
    text = " ".join(word for tree in trees for word in tree.words())
    tokens = iter(tokenize(text))
    sentences = [[next(tokens) for _ in tree.leaves()] for tree in trees]
    discourse = parse_tree("(ROOT (Nuc:span -) (Sat:cause -))")
    return ParsedArticle(text, sentences, graft(discourse, trees))


def fluency(words):
    known = ["<s>", *map(LANGUAGE.known, words), "</s>"]
    return sum(LANGUAGE.fluency(known[max(n - 2, 0) : n + 1]) for n in range(1, len(known)))


def node_channel(tree, chance):
    staying = [chance.uniform(0.05, 0.95) for _ in tree.labels]

    def score(keep):
        kept = tree.kept_nodes(keep)
        nodes = [node for node in choices(tree) if kept[tree.parents[node]]]
        return sum(math.log(staying[n] if kept[n] else 1 - staying[n]) for n in nodes)

    return NodeScores.independent(tree, staying), score


def rule_channel(tree, chance):
    pairs = [(tree, [chance.random() < 0.6 for _ in tree.leaves()]) for _ in range(4)]
    counts = count_expansions(pairs, discourse=True) + count_expansions(pairs, discourse=False)
    (scores,) = NoisyChannel(counts).score([tree])

    def score(keep):
        kept, children = tree.kept_nodes(keep), tree.children()
        nodes = [node for node in range(len(tree)) if kept[node] and children[node]]
        rules = (scores.rule(node, tuple(kept[c] for c in children[node])) for node in nodes)
        return sum(rules) + sum(scores.weights[node] for node in nodes)

    return scores, score


@pytest.mark.parametrize("channel", [node_channel, rule_channel])
@given(small_trees(4), small_trees(4), st.integers(0, 10**6), st.integers(4, 25))
def test_without_a_beam_the_search_finds_the_best_pruning_that_fits(channel, one, two, seed, limit):
    article = article_of([one, two], chance := random.Random(seed))
    scores, channel_score = channel(article.tree, chance)
    totals = {}
    for keep in product([False, True], repeat=len(article.tree.leaves())):
        words = list(compress(article.tree.words(), keep))
        if 0 < len(" ".join(words).encode()) <= limit:
            totals[keep] = channel_score(keep) + 0.7 * fluency(words) + 0.8 * len(words)
    options = headline_candidates(System("", None, LANGUAGE, EXACT), article, scores, limit)
    found = best_headline(each.best(EXACT) for each in options)
    assert found.text.split() == list(compress(article.tree.words(), found.keep))
    assert found.score == pytest.approx(totals[found.keep]) == pytest.approx(max(totals.values()))


@given(small_trees(6), st.integers(0, 10**6))
def test_a_sentence_gets_its_best_pruning_freely_and_at_a_given_length(tree, seed):
    scores, channel_score = node_channel(tree, random.Random(seed))

    class Fixed:
        def score(self, trees):
            return [scores]

    def total(keep):
        return (
            channel_score(keep)
            + 0.7 * fluency(list(compress(tree.words(), keep)))
            + 0.8 * sum(keep)
        )

    scorer, length = SystemScorer(System("", Fixed(), LANGUAGE, EXACT)), len(tree.leaves())
    prunings = list(product([False, True], repeat=length))[1:]
    assert total(scorer.predict([tree])[0].keep) == pytest.approx(max(map(total, prunings)))
    size = (length + 1) // 2
    keep = scorer.predict([tree], [Hint(rate=size / length)])[0].keep
    assert total(keep) == pytest.approx(max(total(own) for own in prunings if sum(own) == size))


@pytest.mark.parametrize("limit", [3, 12, 20, 75])
def test_the_rules_hold_inside_a_narrow_beam(limit):
    tree = parse_tree(
        "(ROOT (Nuc:span (S (NP (DT The) (NNS talks)) (VP (VBD did) (RB not) (VP (VB fail)))"
        " (. .))))"
    )
    text = "The talks did not fail."
    staying = [0.01 if label in ("RB", "NP") else 0.99 for label in tree.labels]
    search = Search(beam=1, sentences=1, constraints=True)
    article, scores = (
        ParsedArticle(text, [tokenize(text)], tree),
        NodeScores.independent(tree, staying),
    )
    (options,) = headline_candidates(System("", None, LANGUAGE, search), article, scores, limit)
    found = options.best(search).text
    assert 0 < len(found) <= limit
    assert "not" in found.lower() or "fail" not in found.lower()
    assert limit < 20 or "alks did" in found
