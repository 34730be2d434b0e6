import pytest
from hypothesis import given
from hypothesis import strategies as st

from treeprune import InputError
from treeprune.models.statistical.language import LanguageModel
from treeprune.models.statistical.ngrams import kneser_ney, read_arpa, write_arpa

texts = st.lists(
    st.lists(st.sampled_from(["a", "b", "c", "rare", "<s>"]), max_size=6), min_size=1, max_size=8
)
WORDS = ["a", "b", "c", "unseen", "<unk>", "</s>"]


@given(texts, texts)
def test_probabilities_sum_to_one_after_any_history(general, headlines):
    parts = [kneser_ney(own, WORDS[:4]) for own in (general, headlines)]
    histories = [("<s>",), *((a, b) for a in ["<s>", *WORDS[:5]] for b in WORDS[:5])]
    for model in (*parts, LanguageModel(*parts, 0.3)):
        for history in histories:
            total = sum(model.probability((*history, word)) for word in WORDS)
            assert total == pytest.approx(1, abs=1e-5)


def test_a_word_counts_by_its_contexts_where_the_history_is_new():
    sentences = [["san", "francisco"]] * 9 + [[first, "city"] for first in ("a", "the", "old")]
    model = kneser_ney(sentences, {word for words in sentences for word in words})
    # 10 kinds of bigram start a sentence or end in a word, and 2 more stop: 3 end in "city".
    discount = (5 + 0.5) / (5 + 2 * 1 + 1)
    assert model.probability(["city"]) == pytest.approx(
        (3 - discount + discount * 7 / 8) / 10, 1e-5
    )
    assert model.probability(["<unk>", "city"]) > 2 * model.probability(["<unk>", "francisco"])


def test_the_share_of_headlines_is_tuned_to_the_validation_text():
    general, headlines = (kneser_ney([[word] * 3] * 5, "ab") for word in "ab")
    model = LanguageModel(general, headlines)
    shares = [model.tuned([list(text)]).headline_share for text in ("aaa", "aaabbb", "bbb")]
    assert shares[0] < 0.01 < 0.3 < shares[1] < 0.7 < 0.99 < shares[2]


def test_arpa_keeps_a_model_whole(tmp_path):
    model = kneser_ney([["a", "é"], ["a", "1", "é"]], ["a", "é", "1"])
    write_arpa(tmp_path / "ours.arpa", model)
    assert read_arpa(tmp_path / "ours.arpa") == model


ARPA = r"""Made by another tool.
\data\
ngram 1=3
\1-grams:
-1 <unk>
-0.5 </s>
-0.25 Dog -0.5
\2-grams:
-0.1 Dog Dog
\4-grams:
-1 Dog Dog Dog Dog
\end\
"""


def test_another_tools_arpa_is_read(tmp_path):
    (path := tmp_path / "theirs.arpa").write_text(ARPA, newline="\r\n")
    model = read_arpa(path)
    assert [model.known(word) for word in ("Dog", "cat")] == ["Dog", "<unk>"]
    assert model.probability(["Dog", "Dog", "</s>"]) == pytest.approx(0.1)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("-0.1 Dog", "x Dog", "line 9: this is no 2-gram"),
        ("\\end\\", "", "cut off"),
        ("<unk>", "x", "lacks"),
    ],
)
def test_a_faulty_arpa_is_named(tmp_path, old, new, message):
    (path := tmp_path / "theirs.arpa").write_text(ARPA.replace(old, new))
    with pytest.raises(InputError, match=message):
        read_arpa(path)
