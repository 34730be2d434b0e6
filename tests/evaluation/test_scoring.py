import json

import pytest

from treeprune import InputError
from treeprune.evaluation.scoring import score_as_text, score_files

ROWS = [
    {"id": "x", "text": "a b c d", "summaries": ["a b", "a b c"]},
    {"id": 7, "text": "e f g h i", "summaries": ["e f g h", "e"]},
]


def jsonl(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


@pytest.fixture
def score(tmp_path):
    def run(outputs, *, rows=ROWS, name="outputs.txt", **options):
        (tmp_path / name).write_bytes(outputs.encode())
        (tmp_path / "gold.jsonl").write_text(jsonl(*rows))
        return score_files(tmp_path / name, tmp_path / "gold.jsonl", **options)

    return run


@pytest.mark.parametrize(
    "outputs",
    [
        "a b c\ne f g h",
        "\ufeffa b c \r\ne f g h\r\n\r\n",
        jsonl({"id": "7", "compression": "e f g h"}, {"id": "x", "compression": "a b c"}),
        jsonl({"compression": "a b c"}, {"compression": "e f g h"}),
        json.dumps([{"compression": "a b c"}, {"compression": "e f g h"}], indent=2),
    ],
)
def test_outputs_are_matched_by_id_or_in_order(score, outputs):
    result = score(outputs)
    assert result.metrics["accuracy"] == result.metrics["label_accuracy"] == (75 + 100) / 2
    assert result.metrics["f1"] == (80 + 100) / 2
    assert result.copy["accuracy"] == (50 + 80) / 2
    assert result.copy["compression_rate"] == 100


@pytest.mark.parametrize(("outputs", "rate"), [("\ne f g h i\n", 50), ("a b\n\n", 25)])
def test_a_blank_line_is_an_empty_output(score, outputs, rate):
    assert score(outputs).metrics["compression_rate"] == rate


def test_text_that_starts_with_a_bracket_is_not_json(score):
    assert score("[ a ] {\n{ e }\n").sentences == 2


def test_a_subset_is_scored_alone_and_says_so(score):
    result = score(jsonl({"id": "x", "compression": "a", "compression_at_gold_length": "a c"}))
    assert (result.metrics["f1_at_gold_length"], result.copy["accuracy"]) == (50, 50)
    assert "1 of 2 references" in score_as_text(result)
    assert result.signature != score("a\ne").signature


def test_an_output_of_the_wrong_gold_length_is_pointed_out(score, caplog):
    score(jsonl({"id": "x", "compression": "a", "compression_at_gold_length": "a"}))
    assert "not as long as the reference" in caplog.text


def test_label_accuracy_needs_deletions(score):
    assert "label_accuracy" not in score("b a\ne").metrics


@pytest.mark.parametrize(
    ("name", "summaries", "rates"),
    [
        ("mine.1", ["a", "a b", "a b c"], [25, 50, 75]),
        ("bn9622.rpi_segs.txt.960427.21.0", ["a", "a b", "a b c"], [75, 25, 50]),
        ("bn9622.rpi_segs.txt.960427.21.0", ["a"], [25]),
    ],
)
def test_clspokens_annotators_are_numbered_as_in_the_paper(score, name, summaries, rates):
    rows = [{"id": name, "text": "a b c d", "summaries": summaries}]
    results = [score("a", rows=rows, annotator=n + 1) for n in range(len(summaries))]
    assert [result.metrics["gold_compression_rate"] for result in results] == rates


def test_words_ignore_case_and_split_off_punctuation(score, caplog):
    rows = [{"text": "Today, the café shut early.", "summaries": ["The café shut."]}]
    result = score("the cafe\u0301 shut .", rows=rows, tokenize="words")
    assert result.metrics["f1"] == 100
    assert result.metrics["compression_rate"] == pytest.approx(400 / 7)
    assert not caplog.text
    score("the café shut .", rows=rows)
    assert "--tokenize words" in caplog.text


def test_f1_is_never_shown_without_the_rate(score):
    assert list(score("a\ne", metrics=["f1"]).metrics) == ["f1", "compression_rate"]


GOOD = {"id": "x", "compression": "a"}


@pytest.mark.parametrize(
    ("outputs", "options", "message"),
    [
        ("", {}, "is empty"),
        ("a\n", {}, "has 1 line and the references have 2"),
        ("a\n\ne\n", {}, "has 3 lines and the references have 2"),
        (jsonl(GOOD, {"id": "y", "compression": "a"}), {}, 'line 2: no reference has the id "y"'),
        (jsonl(GOOD, GOOD), {}, 'line 2: the id "x" is already used at .*line 1'),
        (jsonl(GOOD, {"compression": "a"}), {}, 'line 2: the row has no "id"'),
        (jsonl(*ROWS), {}, 'line 1: the row has no "compression"'),
        (jsonl({"id": "x", "compression": ["a"]}), {}, "line 1: .* must be a string"),
        (jsonl(GOOD) + '{"id": 7, "comp', {}, "line 2: not valid JSON"),
        ("x,a\n7,e\n", {"name": "outputs.csv"}, "is a table"),
        ("a\ne", {"annotator": 3}, "line 1: there is no compression by annotator 3"),
        ("a\ne", {"annotator": 0}, "count from 1"),
        ("a\ne", {"metrics": ["acuracy"]}, 'Did you mean "accuracy"'),
        ("a\ne", {"metrics": ["f1_at_gold_length"]}, "needs .compression_at_gold_length"),
        ("a\ne", {"tokenize": "chars"}, "spaces, words"),
    ],
)
def test_bad_input_names_its_cause(score, outputs, options, message):
    with pytest.raises(InputError, match=message):
        score(outputs, **options)
