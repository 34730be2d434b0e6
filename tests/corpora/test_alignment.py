from itertools import compress, groupby, product

from treeprune.corpora.alignment import align


def cost(keep):
    """Runs of kept words, then cut ends."""
    return sum(kept for kept, _ in groupby(keep)), (not keep[0]) + (not keep[-1])


def test_a_phrase_is_kept_whole():
    source = ["the", "cat", "saw", "the", "dog", "."]
    assert align(source, ["the", "dog", "."]) == (False, False, False, True, True, True)


def test_what_is_no_deletion_has_no_alignment():
    for compression in ("ba", "abb", "c"):
        assert align("ab", compression) is None


def test_an_empty_compression_keeps_nothing():
    assert align("ab", "") == (False, False)


def test_every_short_pair_gets_as_few_gaps_as_brute_force_finds():
    for source in product("ab", repeat=7):
        fewest = {}
        for keep in product([False, True], repeat=len(source)):
            compression = tuple(compress(source, keep))
            fewest[compression] = min(cost(keep), fewest.get(compression, cost(keep)))
        for compression, least in fewest.items():
            keep = align(source, compression)
            assert tuple(compress(source, keep)) == compression
            assert cost(keep) == least
