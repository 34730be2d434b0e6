from dataclasses import replace

import pytest
from example_runs import write_run

from treeprune.reports.names import short_names
from treeprune.reports.paper_tables import paper_tables
from treeprune.reports.results import by_corpus, differing_settings, results_table
from treeprune.runs.groups import pool

PRETRAINED = {"model": {"name": "pretrained", "encoder": "small", "rank": 8}, "head": None}


@pytest.fixture(scope="module")
def groups(tmp_path_factory):
    run = write_run(tmp_path_factory.mktemp("names") / "run")
    return lambda *changes: pool(replace(run, config=run.config | each) for each in changes)


@pytest.mark.parametrize(
    ("changes", "keys"),
    [
        ([{}, PRETRAINED], ["model", "head"]),
        ([{}, {"also_train_on": ["google"]}], ["also_train_on"]),
        ([{"model": {"name": "lstm"}}, {"start_from": "runs/a"}], ["model", "start_from"]),
        ([{"label": None}, {"memory_size": 9}], ["memory_size"]),
        ([{"label": "a"}, PRETRAINED | {"label": "b", "memory_size": 9}], ["label"]),
        ([{"label": "a"}, {"label": "a", "memory_size": 9}], ["label", "memory_size"]),
        ([{"label": "a"}, {"memory_size": 9}], ["label", "memory_size"]),
    ],
)
def test_the_columns_are_what_tells_configurations_apart(groups, changes, keys):
    assert differing_settings(by_corpus(groups(*changes))) == keys


def test_a_list_is_spelt_as_on_the_command_line(groups):
    table = results_table(by_corpus(groups({"also": []}, {"also": ["google", "gum"]})))
    assert {row.get("also") for row in table.rows} == {"[]", "[google,gum]", None}


def test_a_name_has_only_the_settings_that_it_needs(groups):
    tuned = [
        {"optimizer": {"learning_rate": rate, "weight_decay": rate / 9}} for rate in (0.1, 0.2)
    ]
    assert short_names(
        groups(*tuned, PRETRAINED, {"label": "mine", "memory_size": 9}, {"start_from": "a"})
    ) == [
        "td_tree_lstm, learning_rate=0.1",
        "td_tree_lstm, learning_rate=0.2",
        "pretrained",
        "mine",
        "td_tree_lstm + start_from",
    ]


def test_the_papers_tables_name_other_models_as_what_they_are(groups):
    others = groups(PRETRAINED | {"label": "big"}, {"model": {"name": "parent_sibling"}})
    tables = {table.name: table for table in paper_tables(by_corpus(others))}
    assert tables.keys() == {"table_1", "table_4", "table_5"}
    ours = [(row["system"], row.get("label")) for row in tables["table_5"].rows if "seeds" in row]
    assert ours == [("parent_sibling", None), ("pretrained", "big")]
    assert "The paper's model was not run on CLWritten" in tables["table_4"].note


def test_the_papers_model_with_additions_does_not_take_its_place(groups):
    # Ties go to the smaller memory, so the addition would win if it were a candidate.
    more = {"also_train_on": ["google"], "memory_size": 9}
    tables = {t.name: t for t in paper_tables(by_corpus(groups({"also_train_on": []}, more)))}
    assert [tables[name].rows[0]["memory_size"] for name in ("table_2", "table_4")] == [250, 250]
    assert "not run" not in tables["table_4"].note
    ours = {row["system"] for row in tables["table_5"].rows if "seeds" in row}
    assert ours == {"td_tree_lstm", "td_tree_lstm + also_train_on"}
