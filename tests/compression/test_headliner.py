"""The packaged headline model, on raw text."""

import json
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from remembering import remember_passes

from treeprune import Headliner, InputError

AWKWARD = (Path(__file__).parents[1] / "inputs" / "awkward.txt").read_text("utf-8").split("\n")
ARTICLE = (
    "The city council, which met late on Tuesday, approved a $4.5m plan to rebuild\nthe old "
    "harbour wall, officials said.\n\nWork will not start before the spring."
)


@pytest.fixture(scope="module")
def headliner():
    return remember_passes(Headliner.load())


def words(text):
    return re.findall(r"\w+", text.casefold())


def assert_is_a_headline(result, limit):
    rest = iter(words(result.source))
    assert all(word in rest for word in words(result.text))
    assert len(result.text.encode()) <= limit
    assert result.text == " ".join(result.text.split())
    assert bool(result.text) != bool(result.warnings)
    assert all(result.source[token.start : token.end] == token.text for token in result.tokens)


def test_a_headline_says_who_did_what_and_has_no_full_stop(headliner):
    assert re.fullmatch(r".*ouncil approved .*plan.*[^.]", headliner.headline(ARTICLE).text)


def test_a_perfect_loses_its_auxiliary_only_where_the_rest_is_a_past_tense(headliner):
    texts = ["Police have closed roads.", "Police have taken cars.", "Police have been attacked."]
    found = [result.text for result in headliner.headline_all(texts)]
    assert found == ["Police closed roads", "Police have taken cars", "Police have been attacked"]


@pytest.mark.parametrize("limit", [1, 20, 75])
def test_awkward_documents_get_whole_words_within_the_limit(headliner, limit):
    texts = [line for line in AWKWARD if line.strip()] + ["\n".join(AWKWARD)]
    for result in headliner.headline_all(texts, max_bytes=limit):
        assert_is_a_headline(result, limit)


@given(st.text(' \n"().,:-aAé1', min_size=1).filter(str.strip), st.integers(1, 30))
def test_any_text_does(headliner, text, limit):
    assert_is_a_headline(headliner.headline(text, max_bytes=limit), limit)


@pytest.mark.parametrize(
    "text",
    [
        "It rained.",
        "- eggs\n- milk\n- flour",
        "The council met again. " * 10_000,
        "word " * 100_000,
    ],
    ids=["one sentence", "a list", "10,000 sentences", "no full stop"],
)
def test_a_document_of_any_shape_gets_one(headliner, text):
    assert headliner.headline(text).text


def test_a_wrong_call_is_explained(headliner):
    with pytest.raises(InputError, match="The document is empty"):
        headliner.headline(" \n")
    with pytest.raises(InputError, match="whole number from 1"):
        headliner.headline(ARTICLE, max_bytes=0)
    with pytest.raises(InputError, match="takes many texts"):
        headliner.headline_all(ARTICLE)


def test_the_command_warns_of_an_empty_row_and_refuses_an_empty_file(treeprune, tmp_path):
    rows = [{"id": n, "body": text} for n, text in enumerate([ARTICLE, "<b>It</b> rained.", ""])]
    (tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    result = treeprune("headline", "rows.jsonl", "--field", "body", "--format", "jsonl")
    assert result.returncode == 0
    assert "rows.jsonl, line 3: The document is empty" in result.stderr
    first, _, last = map(json.loads, result.stdout.splitlines())
    assert (last["headline"], treeprune("headline", stdin="\n").returncode) == ("", 2)
    assert (first["id"], first["text"]) == (0, ARTICLE)
    page = treeprune("headline", "--text", ARTICLE, "--format", "html").stdout
    assert first["headline"] in page
