import pytest
from example_runs import REFERENCE, SOURCE, seed_result, write_run

from treeprune.evaluation.metrics import Comparison, corpus_metrics
from treeprune.runs.folder import SeedResult
from treeprune.runs.groups import pool, select


def test_stacked_and_separate_seeds_pool_and_count_once(tmp_path):
    runs = [
        write_run(tmp_path / "a", [seed_result(0, accuracy=70)], logger={"name": "csv"}),
        write_run(tmp_path / "b", [seed_result(0, accuracy=70), seed_result(1, accuracy=72)]),
        write_run(tmp_path / "c", [seed_result(2, accuracy=74, t=0.9)]),
    ]
    (group,) = pool(runs)
    assert group.spread("test")["accuracy"] == {"mean": 72, "std": 2}
    assert group.best() == (runs[2], runs[2].seeds[0])
    assert group.samples(2) == [
        ("s0", SOURCE, REFERENCE, REFERENCE),
        ("s2", SOURCE, "a b", REFERENCE),
    ]
    assert len(group.samples(99)) == 4


def test_other_settings_or_other_data_do_not_pool(tmp_path):
    changes = [{}, {"memory_size": 300}, {"checksum": "edited"}, {"trainer": {"max_epochs": 1}}]
    assert len(pool(write_run(tmp_path / str(n), **c) for n, c in enumerate(changes))) == 4


def selected_size(runs):
    return select(pool(runs)).settings["memory_size"]


def test_selection_ignores_the_test_set_and_results_that_keep_too_little(tmp_path):
    results = {
        200: seed_result(0, t=0.7, accuracy=99),
        250: seed_result(0, t=0.8, accuracy=10),
        300: seed_result(0, t=5.0, rate=10),
    }
    runs = [write_run(tmp_path / str(size), [r], memory_size=size) for size, r in results.items()]
    assert selected_size(runs) == 250


def test_training_the_winner_with_more_seeds_does_not_change_who_won(tmp_path):
    runs = [
        write_run(tmp_path / "selection/200", [seed_result(0, t=0.79)], memory_size=200),
        write_run(tmp_path / "selection/250", [seed_result(0, t=0.80)]),
        write_run(tmp_path / "final/250", [seed_result(0, t=0.78), seed_result(1, t=0.5)]),
    ]
    assert selected_size(runs) == 250
    assert [result.validation["t"] for result in select(pool(runs)).seeds] == [0.78, 0.5]


def test_a_tie_goes_to_the_smaller_memory_in_any_order(tmp_path):
    runs = [write_run(tmp_path / str(size), memory_size=size) for size in (1000, 200)]
    assert selected_size(runs) == selected_size(runs[::-1]) == 200


def test_candidates_that_share_no_seed_are_judged_on_their_own(tmp_path, caplog):
    runs = [
        write_run(tmp_path / "a", [seed_result(0, t=0.7)], memory_size=200),
        write_run(tmp_path / "b", [seed_result(1, t=0.8)], memory_size=300),
    ]
    assert selected_size(runs) == 300
    assert "share no seed" in caplog.text


def write_fold(folder, fold, pairs, seeds=(0,)):
    """The fold's scores are those of its (source, output) pairs."""
    scores = corpus_metrics([Comparison(s.split(), REFERENCE.split(), o.split()) for s, o in pairs])
    sources, outputs = zip(*pairs, strict=True)
    return write_run(
        folder / str(fold),
        [SeedResult(seed, 0, scores, scores, []) for seed in seeds],
        sources=sources,
        outputs=outputs,
        ids=f"f{fold}-",
        sentences={"train": 10 + fold, "validation": len(pairs), "test": len(pairs)},
        folds=3,
        fold=fold,
    )


FOLDS = [
    [(SOURCE, "a b")],
    [(SOURCE, "a b c d"), ("a b c d e f", "a b c d e f"), (SOURCE, "f g")],
    [("a b c d e", "a c e"), (SOURCE, SOURCE)],
]


def test_pooled_folds_score_as_all_their_sentences_at_once(tmp_path):
    runs = [write_fold(tmp_path, n, pairs, range(3 - n % 2)) for n, pairs in enumerate(FOLDS)]
    (group,) = pool(runs)
    every = [Comparison(s.split(), REFERENCE.split(), o.split()) for f in FOLDS for s, o in f]
    assert [result.seed for result in group.seeds] == [0, 1]
    assert group.seeds[0].test == pytest.approx(corpus_metrics(every))
    assert group.seeds[0].validation == pytest.approx(corpus_metrics(every))
    assert len({sentence.id for sentence in group.sentences(1)}) == 6
    assert group.title == "CLWritten, 3 folds"
    assert group.facts.sentences == {"train": 11, "validation": 2, "test": 6}


def test_unfinished_folds_are_not_passed_off_as_the_whole(tmp_path):
    (group,) = pool(write_fold(tmp_path, n, FOLDS[n]) for n in (0, 2))
    assert (group.title, group.facts.sentences["test"]) == ("CLWritten, fold 0+2 of 3", 3)
