import json

import pytest
from example_documents import documents, write_articles

from treeprune import Compressor, Headliner, InputError
from treeprune.corpora.document_sources import Articles, Gum
from treeprune.evaluation.scoring import score_files
from treeprune.files.records import read_records
from treeprune.models.storage import load_model
from treeprune.reports.report import run_overview, write_report
from treeprune.runs.folder import read_run
from treeprune.training.corpora import load_any
from treeprune.trees.discourse import ungraft


def load(source):
    return load_any(source, annotator=1, parser="auto")


def rewrite(path, **changes):
    rows = [record.fields for record in read_records(path)]
    path.write_text("".join(json.dumps(row) + "\n" for row in [rows[0] | changes, *rows[1:]]))


@pytest.fixture
def articles(tmp_path):
    return write_articles(tmp_path / "articles")


def test_a_headline_that_is_a_pruning_is_its_own_label(articles):
    examples = load(Articles(path=str(articles))).train
    exact = [" ".join(each.reference).lower() == each.headlines[0].lower() for each in examples]
    assert sum(exact) > 0.7 * len(exact)


@pytest.mark.parametrize(
    ("start", "is_title"),
    [
        ("Roads close\n\n", True),
        ("ROADS CLOSE. ", True),
        ("Roads close ", True),
        ("Roads close as ", False),
    ],
)
def test_a_title_is_never_input(articles, start, is_title):
    rewrite(articles / "test.jsonl", text=start + "It rained.", summaries=["Roads close"])
    assert (Articles(path=str(articles)).articles()["test"][0].text == "It rained.") == is_title


def test_gum_loses_its_titles_and_its_extracts_follow_its_summaries(stand_in_corpora):
    _, trees = next(documents("test"))
    example = load(Gum()).test[0]
    assert ungraft(example.tree)[1] == trees
    assert example.reference == trees[0].words()


def test_a_users_discourse_tree_and_extract_are_taken_as_they_are(articles):
    (articles / "rain.dis").write_text(
        "( Root ( Satellite (rel2par cause) (text _!It rained._!) )"
        "( Nucleus (rel2par span) ( Satellite (rel2par attribution) (text _!Police said_!) )"
        "( Nucleus (rel2par span) (text _!roads closed._!) ) ) )"
    )
    rewrite(articles / "test.jsonl", discourse="rain.dis", extract=["roads closed"])
    example = load(source := Articles(path=str(articles), labels="extracts")).test[0]
    assert ungraft(example.tree)[0].tags() == ["ROOT", "Sat:cause", "Nuc:span"]
    assert example.reference == ["Police", "said", "roads", "closed", "."]
    rewrite(articles / "test.jsonl", extract=["bridges closed"])
    with pytest.raises(InputError, match='line 1: the extract "bridges closed" is not in the text'):
        load(source)


@pytest.mark.parametrize("model", ["noisy_channel", "tree_kernel", "td_tree_lstm"])
def test_a_run_on_documents_scores_the_headlines_that_its_users_get(articles, train, model):
    held_out = "The council met again on Monday. " * 9
    rewrite(articles / "test.jsonl", text=held_out, summaries=["Zebras graze quietly"])
    rewrite(articles / "train.jsonl", text=held_out + "Okapis okapis.")
    (articles / "headlines.txt").write_text("Zebras graze quietly!\nYaks meet yaks\n")
    (folder,) = train(
        "corpus=articles", f"corpus.path={articles}", f"model={model}", "train_share=1"
    ).folders
    run, rows = (
        read_run(folder),
        [record.fields for record in read_records(articles / "test.jsonl")],
    )
    predictions = folder / "seed_0/predictions.jsonl"
    results = Headliner.load(folder).headline_all(row["text"] for row in rows)
    assert [each.text for each in results] == [
        r.fields["headline"] for r in read_records(predictions)
    ]
    for references in (articles / "test.jsonl", folder / "references.jsonl"):
        scores = score_files(predictions, references, metrics=["rouge"]).metrics
        assert scores == pytest.approx({name: run.seeds[0].test[name] for name in scores})
    assert run.corpus.sentences["train"] == 15
    for text in (run_overview([folder]), write_report(folder)):
        assert "the first 75 bytes" in text
        assert "F1@gold" not in text
        assert ("tag alone" in text) == (model == "tree_kernel")
    if model != "td_tree_lstm":
        language = load_model(folder / "seed_0/model").system.language
        assert language.known("yaks") == "yaks"
        assert language.known("okapis") == "<unk>"
        assert "zebras graze" not in language.headlines.probabilities


@pytest.mark.parametrize("model", ["noisy_channel", "tree_kernel"])
def test_a_system_learns_to_compress_sentences(train, model):
    small = ["model.search_points=150", "model.points=1200"] * (model == "tree_kernel")
    (folder,) = train(
        f"model={model}", "model.beam=2", "train_share=1", "logger=csv", *small
    ).folders
    run = read_run(folder)
    (seed,) = run.seeds
    assert (
        seed.test["f1_at_gold_length"]
        > run.baselines["first_words"]["test"]["f1_at_gold_length"] + 15
    )
    assert abs(seed.validation["compression_rate"] - seed.validation["gold_compression_rate"]) < 3
    if model == "tree_kernel":
        majority, tag, svm = (row["held_out"] for row in seed.nodes)
        assert majority < tag < svm
    text = "The bakery, a fixture of the old town, will close in March."
    assert Compressor.load(folder).compress(text, max_words=4).text == "The bakery will close."
    assert "bakery" in Headliner.load(folder).headline(text, max_bytes=30).text


def test_the_discourse_parser_is_rebuilt(stand_in_corpora, train):
    outcome = train("experiment=packaged_discourse_parser", "discourse_training.span_c=1.0")
    scores = json.loads(outcome.parser_scores.read_text())["test"]
    assert scores["parser"] == {"span": 100, "nuclearity": 100, "relation": 100}
    assert scores["right_branching"]["span"] == pytest.approx(200 / 3)
