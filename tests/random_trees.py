from hypothesis import strategies as st

from treeprune import parse_tree


def _phrases(below):
    parts = st.tuples(st.sampled_from("AB"), st.lists(below, min_size=1, max_size=3))
    return parts.map(lambda part: f"({part[0]} {' '.join(part[1])})")


def small_trees(words=5):
    """Few tags and words, so that trees have much in common."""
    tagged = st.sampled_from(["(N a)", "(N b)", "(V a)", "(A c)"])
    return st.recursive(tagged, _phrases, max_leaves=words).map(parse_tree)
