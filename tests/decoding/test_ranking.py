from treeprune.decoding.search.ranking import keep_best


def test_keeps_exactly_the_best_and_the_earlier_of_equals():
    assert keep_best([0.2, 0.9, 0.2, 0.1], 2) == [True, True, False, False]
    assert keep_best([0.5], 0) == [False]
