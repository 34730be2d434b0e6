"""Each kernel against its explicit feature map."""

import math
from collections import Counter
from functools import partial
from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from random_trees import small_trees
from sklearn.metrics.pairwise import rbf_kernel

from treeprune import InputError, content_kernel, global_kernel, parse_tree, position_kernel

DECAY = 0.6
forests = st.lists(small_trees(), min_size=1, max_size=3)


def points_of(trees):
    return [(tree, node) for tree in trees for node in range(len(tree))]


def path_features(tree, node, *, gaps, longest):
    children, path = tree.children(), []
    while node:
        siblings = children[parent := tree.parents[node]]
        path.insert(
            0, (tree.labels[parent], *(tree.labels[n] for n in siblings), siblings.index(node))
        )
        node = parent
    features = Counter()
    for size in range(1, longest + 1):
        for places in combinations(range(len(path)), size):
            length = places[-1] - places[0] + 1
            if gaps or length == size:
                features[tuple(path[n] for n in places)] += DECAY**length
    return features


def pieces(tree, node, fragments):
    """The pieces rooted at a node, each with its number of rules."""
    children = tree.children()
    options = [
        [(("tag", tree.labels[c]), 0)] * fragments + pieces(tree, c, fragments)
        if children[c]
        else [(("word", tree.labels[c]), 0)]
        for c in children[node]
    ]
    return [
        ((tree.labels[node], *(piece for piece, _ in choice)), 1 + sum(n for _, n in choice))
        for choice in product(*options)
    ]


def content_features(tree, node, *, fragments):
    features, below, children = Counter(), [node], tree.children()
    for each in below:
        below += children[each]
        for piece, rules in pieces(tree, each, fragments) if children[each] else []:
            features[piece] += DECAY ** (rules / 2)
    return features


KERNELS = [
    *(
        (partial(position_kernel, **own), partial(path_features, **own))
        for own in ({"gaps": g, "longest": n} for g in (False, True) for n in (1, 3))
    ),
    *(
        (partial(content_kernel, fragments=own), partial(content_features, fragments=own))
        for own in (False, True)
    ),
]


@pytest.mark.parametrize(("kernel", "features"), KERNELS)
@settings(max_examples=25)
@given(forests, forests)
def test_a_kernel_is_the_dot_product_of_its_features(kernel, features, left, right):
    rows, columns = points_of(left), points_of(right)
    ours, theirs = ([features(*point) for point in own] for own in (rows, columns))

    def dot(a, b):
        return sum(value * b[key] for key, value in a.items())

    expected = np.array([[dot(a, b) for b in theirs] for a in ours])
    assert kernel(rows, columns, decay=DECAY, normalise=False) == pytest.approx(expected, rel=1e-4)
    lengths = [np.array([math.sqrt(dot(a, a)) or 1 for a in own]) for own in (ours, theirs)]
    assert kernel(rows, columns, decay=DECAY) == pytest.approx(
        expected / np.outer(*lengths), rel=1e-4
    )


@pytest.mark.parametrize("kernel", [*(kernel for kernel, _ in KERNELS), global_kernel])
@settings(max_examples=20)
@given(forests)
def test_a_gram_matrix_is_symmetric_and_positive_semi_definite(kernel, trees):
    gram = kernel(points_of(trees)).astype(float)
    assert gram == pytest.approx(gram.T, abs=1e-5)
    assert np.linalg.eigvalsh(gram).min() > -1e-4


def test_the_global_kernel_is_an_rbf_over_the_papers_features():
    trees = [
        parse_tree("(ROOT (Nuc:span (S (N cats) (V chase) (N cats))) (Sat:cause (S (N mice))))"),
        parse_tree("(S (N mice) (V run))"),
    ]
    tf_idf = {"cats": (1 + math.log(2)) * math.log(2), "mice": 0}
    points, rows = points_of(trees), []
    for tree, node in points:
        below = [node]
        for each in below:
            below += tree.children()[each]
        scores = [tf_idf.get(tree.labels[n], math.log(2)) for n in below if n in tree.leaves()]
        counts = [len(tree.leaves()), len(scores), len(below) - 1, sum(scores)]
        rows.append([*np.log1p(counts), min(scores), max(scores), np.mean(scores)])
    tags = [tree.labels[node] for tree, node in points]
    kinds = [tag[:3] if ":" in tag else "" for tag in tags]
    one_hot = [np.array(own)[:, None] == np.unique(own) for own in (tags, kinds)]
    vectors = np.hstack([(rows - np.mean(rows, axis=0)) / np.std(rows, axis=0), *one_hot])
    assert global_kernel(points, gamma=0.2) == pytest.approx(
        rbf_kernel(vectors, gamma=0.2), rel=1e-4
    )


@pytest.mark.parametrize("kernel", [kernel for kernel, _ in KERNELS[1::2]] + [KERNELS[-2][0]])
def test_many_points_and_deep_trees_give_what_few_do(kernel):
    tree = parse_tree("(A (N a) " * 1200 + ")" * 1200)
    points = [(tree, node) for node in range(0, len(tree), 12)]
    assert kernel(points)[-3:, :5] == pytest.approx(kernel(points[-3:], points[:5]), rel=1e-3)


@pytest.mark.parametrize(
    ("points", "options", "message"),
    [
        (["(S (N a))"], {}, "Point 0 is neither"),
        ([(parse_tree("(N a)"), 3)], {}, "has no node 3"),
        (parse_tree("(N a)"), {}, "takes a list"),
        ([], {}, "at least one"),
        ([parse_tree("(N a)")], {"decay": 0}, "decay must be"),
        ([parse_tree("(N a)")], {"longest": 0}, "longest must be"),
    ],
)
def test_a_wrong_call_is_explained(points, options, message):
    with pytest.raises(InputError, match=message):
        position_kernel(points, **options)
