"""The page of errors: its figures against counts by hand, and its behaviour in a real browser."""

import html
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from example_decisions import write_decided_run

from treeprune import InputError, error_page, parse_tree
from treeprune.reports.error_analysis.breakdowns import breakdowns, seed_disagreement
from treeprune.reports.error_analysis.calibration import calibration
from treeprune.reports.error_analysis.evidence import gather
from treeprune.trees.tree import flat_tree

BROWSER = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), ""
)
FLAGS = [
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
    *(["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []),
]
CAT = parse_tree("(ROOT (S (NP (DT The) (JJ old) (NN cat)) (VP (VBD slept) (ADVP (RB well)))))")
DOG = parse_tree("(ROOT (S (NP (NNS Dogs)) (VP (VBP bark) (PP (IN at) (NP (NN night))))))")
ROWS = {"cat": (CAT, [1, 0, 1, 1, 0]), "dog": (DOG, [1, 1, 1, 1])}
PERFECT = {"cat": [0.9, 0.1, 0.9, 0.9, 0.1], "dog": [0.9] * 4}
FLAWED = {"cat": [0.9, 0.1, 0.9, 0.9, 0.7], "dog": [0.9, 0.9, 0.2, 0.3]}
"""This keeps "well" and drops "at night"."""
OTHER = {"cat": [0.9, 0.6, 0.9, 0.9, 0.1], "dog": [0.9, 0.9, 0.2, 0.8]}
"""This keeps "old" and drops "at"."""


@pytest.fixture
def run(tmp_path):
    return write_decided_run(tmp_path / "a", ROWS, [PERFECT, FLAWED], best=1).path


@pytest.fixture
def other(tmp_path):
    """Its rows are in another order, and it read no trees."""
    rows = {key: (flat_tree(tree.words()), keep) for key, (tree, keep) in reversed(ROWS.items())}
    return write_decided_run(tmp_path / "b", rows, [OTHER], parser="none", label="flat").path


@pytest.fixture
def ask(tmp_path):
    """Open a page in the browser, run a function's body there, and return what it returns."""
    if not BROWSER:
        pytest.skip("needs Chromium or Chrome on PATH")

    def run(page, script):
        path = tmp_path / "page.html"
        driver = """<script>
        const texts = (selector) => every(selector).map((own) => own.textContent);
        const ids = () => texts(".sentence button");
        const click = (selector, text) =>
          every(selector).find((own) => own.textContent === text).click();
        const set = (selector, value) => {
          one(selector).value = value;
          for (const name of ["input", "change"]) one(selector).dispatchEvent(new Event(name));
        };
        document.body.textContent = "ANSWER " + JSON.stringify((() => {SCRIPT})());
        </script>"""
        path.write_text(page.html + driver.replace("SCRIPT", script), encoding="utf-8")
        command = [BROWSER, *FLAGS, f"--user-data-dir={tmp_path}/p", "--dump-dom", path.as_uri()]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300)
        answer = re.search(r"<body>ANSWER (.*)</body>", done.stdout)
        assert answer, done.stderr
        return json.loads(html.unescape(answer[1]))

    return run


def text_of(page):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", page.html)).split())


def test_the_tables_hold_the_means_over_seeds(run):
    found = {
        table.name: {
            r.name: (r.to_drop, *r.wrong_keeps, r.to_keep, *r.wrong_drops) for r in table.rows
        }
        for table in breakdowns(gather([run]))
    }
    assert found["Constituent"] == {
        "NP": (0, 0, 3, 0.5),
        "S": (0, 0, 2, 0),
        "VP": (0, 0, 2, 0),
        "ADVP": (1, 0.5, 0, 0),
        "PP": (0, 0, 1, 0.5),
    }
    assert (found["Tag"]["NN"], found["Tag"]["JJ"]) == ((0, 0, 2, 0.5), (1, 0, 0, 0))
    assert found["Depth"] == {"2": (1, 0, 5, 0), "3": (1, 0.5, 1, 0.5), "4": (0, 0, 1, 0.5)}
    assert found["Length"] == {"4": (0, 0, 4, 1), "5": (2, 0.5, 3, 0)}
    # The summary's row: 0.5 of 2 wrongly kept, and 1 of 7 wrongly dropped.
    assert "0.5 25.0% 1.0 14.3%" in text_of(error_page(str(run)))


def test_long_sentences_fall_in_round_ranges(tmp_path):
    sizes = [9, *[10] * 10, *[100] * 40, 200]
    rows = {f"s{n}": (flat_tree("w" * size), [1] * size) for n, size in enumerate(sizes)}
    scores = {key: keep for key, (_, keep) in rows.items()}
    lengths = breakdowns(gather([write_decided_run(tmp_path / "run", rows, [scores]).path]))[-1]
    found = {row.name: len(row.nodes) for row in lengths.rows}
    assert found == {"0–9": 9, "10–19": 100, "100–109": 4000, "110+": 200}


def test_calibration_is_measured_for_each_seed_apart():
    # The first seed is 0.25 too low and 0.5 too high; the second errs the other way in bin 5.
    scores = np.array([[0.25, 0.25, 0.5, 0.5], [0.5, 0.5, 1, 1]])
    found = calibration(scores, np.array([True, False, False, False]))
    assert found.error == pytest.approx(100 * ((0.25 + 0.5) / 2 + (0 + 1) / 2) / 2)
    assert [(b.position, b.share, b.probability, b.kept) for b in found.bins] == [
        (2, 0.25, 0.25, 0.5),
        (5, 0.5, 0.5, 0.25),
        (9, 0.25, 1, 0),
    ]
    opposite = calibration(np.array([[0.5, 0.0], [0.0, 0.5]]), np.array([True, False]))
    assert opposite.error == pytest.approx(50)


def test_seeds_disagree_as_their_pairs_do_on_average():
    kept = np.random.default_rng(0).random((4, 30)) < 0.5
    pairs = [(kept[a] != kept[b]).mean() for a in range(4) for b in range(a)]
    assert seed_disagreement(kept) == pytest.approx(100 * np.mean(pairs))


def test_two_runs_are_matched_by_id_and_use_the_trees_that_one_has(run, other):
    # Against PERFECT, OTHER alone is right on nothing; against FLAWED, on "well" and "night".
    text = text_of(error_page(other, run))
    assert "Of those 2.5, A is right on 1.0 and B on 1.5" in text
    assert "The trees are those of B (parser: given). A read no trees." in text
    assert "A seed 0 (the only one) and B seed 1 (the best of 2 on validation)" in text


def test_a_run_without_trees_is_parsed_for_the_page(other):
    text = text_of(error_page(other))
    assert "This run read no trees, so the packaged parser made these" in text
    assert " VP " in text


@pytest.mark.parametrize(
    "config", [{"head": {"name": "vectorial"}}, {"model": {"name": "noisy_channel"}}]
)
def test_scores_that_are_no_probabilities_are_called_so(tmp_path, run, config):
    ranking = write_decided_run(tmp_path / "ranking", ROWS, [FLAWED], **config).path
    assert "only rank words" in text_of(error_page(ranking))
    assert "only rank words" not in text_of(error_page(run))


def test_the_sentences_sort_filter_and_open(run, other, ask):
    seen = ask(
        error_page(run, other),
        """const seen = {first: texts(".sentence td"), trees: every(".tree").length};
        click("#sentences thead button", "Words"); seen.longest = ids();
        click("#sentences thead button", "Words"); seen.shortest = ids();
        set("#search", "OLD cat"); seen.searched = ids(); set("#search", "");
        set("#kind", "A"); seen.onlyA = texts(".sentence .marked"); set("#kind", "");
        click(".breakdown thead button", "Constituent");
        click(".breakdown tbody button", "PP"); seen.phrase = [ids(), texts(".sentence .marked")];
        set("#kind", "wrong-keep"); seen.none = ids(); set("#kind", "");
        one(".sentence").click();
        seen.drops = every(".tree").map((own) => every(".wrong-drop text", own).length);
        seen.outlined = texts(".tree .marked text");
        one("#chosen").click(); seen.cleared = ids();
        click(".tab", "Tag"); seen.tabs = every(".breakdown").map((own) => own.hidden);
        return seen;""",
    )
    assert seen == {
        "first": ["5", "1", "1", "2", "0", "4", "2", "1", "1", "-1"],
        "trees": 0,
        "longest": ["cat", "dog"],
        "shortest": ["dog", "cat"],
        "searched": ["cat"],
        "onlyA": ["old", "old"],
        "phrase": [["dog"], ["at", "night", "at", "night"]],
        "none": [],
        "drops": [6, 2],
        "outlined": ["PP", "PP"],
        "cleared": ["dog", "cat"],
        "tabs": [True, False, True, True],
    }


def test_markup_stays_text_and_a_long_list_comes_in_parts(tmp_path, ask):
    markup = "</script><!--<img/src=x/onerror=window.ran=1>\"'&amp;{{7*7}}\u2028😀"
    tree = type(CAT)(("ROOT", markup, markup, markup), (-1, 0, 1, 2))
    rows = {markup: (tree, [0])} | {f"s{n}": ROWS["dog"] for n in range(30)}
    scores = {key: [0.9] * len(keep) for key, (_, keep) in rows.items()}
    run = write_decided_run(tmp_path / "run", rows, [scores], label=markup, title=markup)
    page = error_page(run.path)
    assert not re.search(r"(src|href)=\"(?!data:)", page.html)
    shown, counts, images = ask(
        page,
        """one(".sentence").click();
        const places = [".sentence button", ".sentence span", ".tree .wrong-keep title", "h1"];
        const shown = places.map((own) => texts(own).some((text) => text.endsWith(ids()[0])));
        const before = ids().length;
        one("#more").click();
        return [[ids()[0], ...shown], [before, ids().length, one("#more").hidden],
                every("img").length];""",
    )
    assert (shown, counts, images) == ([markup, True, True, True, True], [25, 31, True], 0)
    (framed,) = re.findall(r'^<iframe [^<>]*srcdoc="([^"<>]*)"></iframe>$', page._repr_html_())
    assert html.unescape(framed) == page.html


def test_the_command_writes_the_page_even_beside_a_runs_files(run, treeprune):
    for _ in range(2):
        assert treeprune("errors", run, "--output", run / "errors.html").returncode == 0
    assert (run / "errors.html").read_text(encoding="utf-8") == error_page(run).html


def test_a_runs_own_file_is_never_replaced(run, tmp_path):
    (tmp_path / "link").symlink_to(run / "seed_0")
    before = (run / "seed_0" / "metrics.json").read_bytes()
    for output in (run / "seed_0" / "metrics.json", tmp_path / "link" / "metrics.json"):
        with pytest.raises(InputError, match="in a run's folder"):
            error_page(run, output=output)
    assert (run / "seed_0" / "metrics.json").read_bytes() == before


def test_bad_input_gets_one_line(run, tmp_path, treeprune):
    stored = Path(__file__).parents[1] / "stored" / "runs_v1"
    rows = ROWS | {"dog": (DOG, [1, 1, 0, 0])}
    unlike = write_decided_run(tmp_path / "unlike", rows, [FLAWED]).path
    for arguments, message in [
        ([stored / "stacked"], f"`treeprune evaluate {stored / 'stacked'} output_dir=NEW`"),
        ([stored / "parser"], "a parser's run"),
        ([stored / "stacked_unfinished"], "not a finished run"),
        ([tmp_path], "a folder of runs"),
        ([tmp_path / "missing"], "does not exist"),
        ([run, unlike], "different rows or references, such as 'dog'"),
    ]:
        done = treeprune("errors", *arguments, "--output", "page.html")
        assert (done.returncode, done.stderr.count("\n")) == (2, 1) and message in done.stderr
    assert not (tmp_path / "page.html").exists()
    assert "is a folder" in treeprune("errors", run, "--output", ".").stderr


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("trees.jsonl", "[-1, 0, 1,", "[-1, 0, 5,", "do not make a tree"),
        ("trees.jsonl", '"keep": [1, 0, ', '"keep": [', "a value for each word"),
        ("trees.jsonl", '"labels"', '"tags"', "labels is missing"),
        ("seed_1/probabilities.jsonl", "0.7", "NaN", "probabilities is missing or not valid"),
        ("seed_1/probabilities.jsonl", ", 0.7", "", "id or length"),
        ("seed_1/probabilities.jsonl", '"cat"', '"cow"', "id or length"),
    ],
)
def test_a_damaged_file_is_named_with_its_line(run, file, old, new, message):
    (run / file).write_text((run / file).read_text().replace(old, new))
    with pytest.raises(InputError, match=f"line 1 is damaged: .*{message}"):
        error_page(run)
