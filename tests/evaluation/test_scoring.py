import json

import pytest
from scipy import stats

from treeprune import InputError, __version__
from treeprune.evaluation.matching import parse_annotator
from treeprune.evaluation.score_text import score_as_text
from treeprune.evaluation.scoring import score_files

ROWS = [
    {"id": "x", "text": "a b c d", "summaries": ["a b", "a b c"]},
    {"id": 7, "text": "e f g h i", "summaries": ["e f g h", "e"]},
]


def jsonl(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


@pytest.fixture
def score(tmp_path):
    def run(outputs, *more, rows=ROWS, name="outputs.txt", **options):
        (tmp_path / name).write_bytes(outputs.encode())
        (tmp_path / "gold.jsonl").write_text(jsonl(*rows))
        others = [tmp_path / f"more_{number}" for number in range(len(more))]
        for path, content in zip(others, more, strict=True):
            path.write_text(content)
        return score_files(tmp_path / name, tmp_path / "gold.jsonl", *others, **options)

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


FIRST, SECOND = ([row | {"summaries": [row["summaries"][n]]} for row in ROWS] for n in (0, 1))


@pytest.mark.parametrize(
    ("more", "options"),
    [
        ([], {"annotator": "all"}),
        ([jsonl(*reversed(SECOND))], {"rows": FIRST}),
        (["a b\ne f g h\n"], {"rows": SECOND}),
    ],
)
def test_several_references_give_their_mean_and_the_best(score, more, options):
    # Against the two references, F1 is 80 and 100, then 200/3 and 200/3; edits are 1, 0, 2 and 1.
    result = score("a b c\ne f", *more, **options)
    mean, best = result, result.best_reference
    assert mean.metrics["f1"] == pytest.approx((90 + 200 / 3) / 2)
    assert best.metrics["f1"] == pytest.approx((100 + 200 / 3) / 2)
    assert (mean.metrics["accuracy"], best.metrics["accuracy"]) == ((87.5 + 70) / 2, 90)
    assert (mean.copy["accuracy"], best.copy["accuracy"]) == ((62.5 + 50) / 2, (75 + 80) / 2)
    assert best.metrics["t"] == pytest.approx(0.9**2 / 0.575)
    assert "Mean over" in score_as_text(result) and "Best reference" in score_as_text(result)
    checksum = score("a\ne", annotator="all").signature.split("|")[2]
    assert f"{checksum}|nrefs:2" in result.signature


def test_a_sentence_counts_once_however_many_references_it_has(score):
    outputs = jsonl(*({"compression": t, "compression_at_gold_length": t} for t in ("a b c", "e")))
    result = score(outputs, rows=[ROWS[0], SECOND[1]], annotator="all")
    assert result.metrics["f1"] == (90 + 100) / 2
    assert "nrefs:1-2" in result.signature and "f1_at_gold_length" not in result.metrics


def test_the_signature_names_the_settings(score):
    result = score("a\ne", annotator=2)
    assert result.signature.startswith("sentences:2|tokenize:spaces|references:")
    assert result.signature.endswith(f"|nrefs:1|annotator:2|match:line|version:{__version__}")
    assert result.best_reference is None
    assert "match:id" in score(jsonl({"id": "x", "compression": "a"})).signature


def test_two_sentences_say_next_to_nothing(score):
    result = score("a b c\ne f g h")
    assert result.intervals["f1"] == {"low": 0, "high": 100}
    assert "[0.00, 100.00]" in score_as_text(result)
    assert score("a\ne", metrics=["t"]).intervals == {}


def test_an_interval_is_over_documents(score):
    ids = [f"story{n // 2}.{n % 2}" for n in range(8)]
    rows = [{"id": name, "text": f"a b c {name}", "summaries": ["a"]} for name in ids]
    result = score("\n".join(["a", "a b"] * 2 + ["a b"] * 2 + ["a b c", "a b"]), rows=rows)
    expected = stats.ttest_1samp([37.5, 37.5, 50, 62.5], 0).confidence_interval()
    assert tuple(result.intervals["compression_rate"].values()) == pytest.approx(tuple(expected))
    assert "resample 4 documents" in score_as_text(result)


@pytest.mark.parametrize(
    ("ids", "texts", "documents", "metrics", "resampled"),
    [
        ("eval.0 eval.1 eval.2 eval.3", "pqrs", "", [], "4 sentences"),
        ("eval.0 eval.1 eval.2 eval.3", "ppqr", "", [], "3 sentences"),
        ("1 2 3 4", "pqrs", "xxyy", [], "2 documents"),
        ("1 2 3 4", "pqrs", "xxxx", [], "4 sentences"),
        ("x.0 x.1 y.0 z.0", "pqrs", "", ["f1", "rouge"], "3 documents"),
        ("x.0 x.1 y.0 z.0", "pqrs", "", ["rouge"], "4 documents"),
        # y is another annotator's copy of x, while z only shares a stock phrase with them.
        ("x.0 x.1 y.0 y.1 z.0 z.1", "pqpqpr", "", [], "2 documents"),
    ],
)
def test_documents_come_from_fields_or_ids(score, ids, texts, documents, metrics, resampled):
    named = zip(ids.split(), texts, strict=True)
    rows = [{"id": name, "text": f"a {text}", "summaries": ["a"]} for name, text in named]
    for row, document in zip(rows, documents, strict=False):
        row["document"] = document
    assert score("a\n" * len(rows), rows=rows, metrics=metrics).resampled == resampled


@pytest.mark.parametrize(
    ("more", "message"),
    [
        (jsonl(ROWS[0]), 'has no row with the id "7"'),
        (jsonl(ROWS[0], ROWS[1] | {"text": "z"}), 'line 2: the id "7" has another "text"'),
        ("a\n", "has 1 line and the references have 2"),
    ],
)
def test_further_references_must_be_of_the_same_sentences(score, more, message):
    with pytest.raises(InputError, match=message):
        score("a\ne", more)


def test_an_annotator_is_a_number_or_all():
    assert (parse_annotator("2"), parse_annotator("all")) == (2, "all")
    with pytest.raises(InputError, match="a number from 1, or all"):
        parse_annotator("both")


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
        ("x,a\n7,e\n", {"name": "outputs.csv"}, 'no "compression" column'),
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


ARTICLE = {"id": "x", "text": "Cats sleep all day", "summaries": ["Dogs chased red cats", "dog"]}


def test_rouge_is_recall_on_stems_of_the_first_bytes(score):
    outputs = jsonl({"id": "x", "headline": "cats dog chasing " + "x" * 57 + " red"})
    result = score(outputs, rows=[ARTICLE])
    assert result.metrics == pytest.approx({"rouge_1": 75, "rouge_2": 100 / 3, "rouge_l": 50})
    assert result.copy["rouge_1"] == 25
    assert result.signature.endswith("|rouge:recall,stems,75-bytes")
    assert score(outputs, rows=[ARTICLE], max_bytes=0).metrics["rouge_1"] == 100


def test_references_that_are_headlines_point_to_rouge(score):
    with pytest.raises(InputError, match="pass --metrics rouge"):
        score("dogs bark", rows=[{"text": "Dogs bark loudly.", "headline": "Dogs bark"}])


def test_rouge_takes_several_references(score):
    result = score("dogs bark", rows=[ARTICLE], metrics=["rouge-1"], annotator="all")
    assert result.metrics == {"rouge_1": (25 + 100) / 2}
    assert result.best_reference.metrics == {"rouge_1": 100}


def test_outputs_may_be_a_table_with_headers_in_any_case(score):
    table = "Run 3\r\nID;Compression \r\n7;e f g h\r\nx;a b c\r\n"
    assert score(table, name="outputs.csv").metrics == score("a b c\ne f g h").metrics
