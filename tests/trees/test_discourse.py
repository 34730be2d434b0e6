import pytest
from hypothesis import given
from hypothesis import strategies as st
from random_trees import small_trees

from treeprune import InputError, parse_tree
from treeprune.parsing.discourse import divisions, load_discourse_parser, tree_of
from treeprune.trees.brackets import format_tree
from treeprune.trees.discourse import graft, merge_units, ungraft
from treeprune.trees.discourse_files import read_discourse

DIS = """( Root (span 1 4)
  ( Satellite (leaf 1) (rel2par context-background) (text _!It rained (a lot) ._!) )
  ( Nucleus (span 2 4) (rel2par span)
    ( Nucleus (span 2 3) (rel2par joint-list)
      ( Satellite (leaf 2) (rel2par attribution) (text _!Police said_!) )
      ( Nucleus (leaf 3) (rel2par span) (text _!roads closed . <P>_!) )
    )
    ( Nucleus (leaf 4) (rel2par joint-list) (text _!Cafés did too ._!) )
  )
)
"""
RS3 = """<?xml version="1.0" encoding="ISO-8859-1"?>
<rst><header><relations>
<rel name="joint-list" type="multinuc"/><rel name="attribution" type="rst"/>
</relations></header><body>
<segment id="1" parent="6" relname="context-background">It rained (a lot) .</segment>
<segment id="2" parent="3" relname="attribution">Police said</segment>
<segment id="3" parent="5" relname="span">roads closed .</segment>
<segment id="4" parent="6" relname="joint-list">Cafés did too .</segment>
<group id="5" type="span" parent="6" relname="joint-list"/>
<group id="6" type="multinuc" parent="7" relname="span"/>
<group id="7" type="span"/>
</body></rst>
"""


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(("name", "content"), [("a.dis", DIS), ("a.rs3", RS3), ("a.RS4", RS3)])
def test_every_format_gives_the_same_tree(tmp_path, name, content, encoding):
    (tmp_path / name).write_text(content, encoding, newline="\r\n")
    assert format_tree(read_discourse(tmp_path / name)) == (
        "(ROOT (Sat:context It rained -LRB-a lot-RRB- .) (Nuc:span (Nuc:joint (Sat:attribution "
        "Police said) (Nuc:span roads closed .)) (Nuc:joint Cafés did too .)))"
    )


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.dis", DIS[:-3], "line 9: the tree is missing or not closed"),
        ("a.dis", DIS + ")", r'line 11: "\)" is out of place'),
        ("a.dis", DIS.replace("said_!", "said"), "line 5"),
        ("a.dis", DIS.replace("(text _!Police said_!)", ""), "line 5: a node has no text"),
        ("a.rs3", RS3.replace("said<", "said & <"), "line 6: not valid XML"),
        ("a.rs3", RS3.replace('parent="3"', 'parent="9"'), 'unknown parent "9"'),
        ("a.rs3", RS3.replace('"span"/>\n</', '"span" parent="5"/>\n</'), "circle"),
        ("a.rs3", RS3.replace('id="1" parent="6"', 'id="1" parent="4"'), "relations cross"),
        ("a.rs3", '<!DOCTYPE r [<!ENTITY a "b">]><rst>&a;</rst>', "entities"),
        ("a.rs3", "<rst/>", "has no text"),
        ("a.txt", DIS, "Give a .dis"),
    ],
)
def test_a_fault_is_named(tmp_path, name, content, message):
    (tmp_path / name).write_text(content, "utf-8")
    with pytest.raises(InputError, match=message):
        read_discourse(tmp_path / name)


@pytest.mark.parametrize(
    ("sentences", "merged"),
    [
        ([0, 1, 1, 2], "(ROOT (Sat:context -) (Nuc:span (Nuc:joint -) (Nuc:joint -)))"),
        # The first sentence is no node: it goes where its more central unit is.
        ([0, 0, 0, 1], "(ROOT (Nuc:joint -) (Nuc:joint -))"),
        ([0, 0, 0, 0], "(ROOT (Nuc:span -))"),
    ],
)
def test_units_merge_into_sentences(tmp_path, sentences, merged):
    (tmp_path / "a.dis").write_text(DIS, "utf-8")
    assert format_tree(merge_units(read_discourse(tmp_path / "a.dis"), sentences)) == merged


@given(st.lists(small_trees(), min_size=1, max_size=20))
def test_any_sentences_get_a_ds_tree_that_comes_apart_again(trees):
    words = [tree.words() for tree in trees]
    discourse = load_discourse_parser().parse(words, [len(own) % 2 == 0 for own in words])
    whole = graft(discourse, trees)
    assert whole.words() == [word for own in words for word in own]
    assert ungraft(whole) == (discourse, trees)
    assert parse_tree(format_tree(whole)) == whole


def test_a_tree_survives_being_made_binary():
    tree = parse_tree("(ROOT (Sat:context -) (Nuc:span (Nuc:joint -) (Nuc:joint -) (Nuc:joint -)))")
    found = list(divisions(tree))
    assert found == [(0, 1, 4, "SN", "context"), (1, 2, 4, "NN", "joint"), (2, 3, 4, "NN", "joint")]
    assert tree_of(found, 4) == tree
