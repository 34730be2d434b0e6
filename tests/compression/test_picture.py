"""The picture, as a real browser shows it."""

import html
import json
import os
import re
import shutil
import subprocess
from itertools import combinations

import pytest
from example_trees import trees
from hypothesis import given

from treeprune.compression.layout import lay_out
from treeprune.compression.picture import fragment, page
from treeprune.compression.result import compress_document
from treeprune.decoding.document import Document
from treeprune.decoding.options import Options
from treeprune.text.tokens import Token
from treeprune.trees.brackets import parse_tree

BROWSER = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), ""
)
FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--window-size=1000,800",
    *(["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []),
]
DRIVER = """<script>
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const pictures = all(".treeprune-picture");
const slider = (picture) => picture.querySelector("input");
const read = (picture) => ({
  source: picture.querySelector(".tp-source").innerText,
  struck: all("del", picture).map((run) => run.textContent),
  text: picture.querySelector(".tp-compression").innerText,
  length: slider(picture).getAttribute("aria-valuetext"),
  warnings: picture.querySelector(".tp-warnings").textContent,
  faded: all(".tp-node", picture)
    .filter((node) => getComputedStyle(node).opacity < 1)
    .map((node) => node.querySelector("text").textContent),
});
const slide = (picture, value) => {
  slider(picture).value = value;
  slider(picture).dispatchEvent(new Event("input"));
  return read(picture);
};
const sweep = (picture) =>
  Array.from({length: +slider(picture).max + 1}, (_, value) => slide(picture, value));
const answer = JSON.stringify(QUESTION);
document.body.textContent = "ANSWER " + answer;
</script>"""


@pytest.fixture
def ask(tmp_path):
    """Open a page in the browser and return the value of a JavaScript expression."""
    if not BROWSER:
        pytest.skip("needs Chromium or Chrome on PATH")

    def run(markup, question):
        path = tmp_path / "page.html"
        path.write_text(markup + DRIVER.replace("QUESTION", question), encoding="utf-8")
        profile = f"--user-data-dir={tmp_path / 'profile'}"
        command = [BROWSER, *FLAGS, profile, "--dump-dom", path.as_uri()]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300)
        answer = re.search(r"<body>ANSWER (.*)</body>", done.stdout)
        assert answer, done.stderr
        return json.loads(html.unescape(answer[1]))

    return run


def compressed(text, brackets, probabilities, *, words=None, **options):
    parsed = tuple(map(parse_tree, brackets))
    tokens, end = [], 0
    for word in words or [word for tree in parsed for word in tree.words()]:
        start = text.index(word, end)
        end = start + len(word)
        tokens.append(Token(word, start, end))
    document = Document(text, tuple(tokens), parsed, tuple(probabilities))
    return compress_document(document, Options(constraints=False, **options))


CAT = "The old  cat slept\nvery soundly."
CAT_TREE = (
    "(S (NP (DT The) (JJ old) (NN cat)) (VP (VBD slept) (ADVP (RB very) (RB soundly))) (. .))"
)
CAT_SCORES = [0.8, 0.3, 1.0, 0.9, 0.0, 0.2, 0.9]


def cat(**options):
    return compressed(CAT, [CAT_TREE], CAT_SCORES, **options)


def flat(words, probabilities, **options):
    brackets = "(S" + " (NN x)" * len(words) + ")"
    return compressed(" ".join(words), [brackets], probabilities, words=words, **options)


def notebook(*results):
    cells = "".join(map(fragment, results))
    return f'<!DOCTYPE html><meta charset="utf-8"><body>{cells}'


def test_the_slider_starts_at_the_result_and_moves_text_and_tree(ask):
    position, first, stops = ask(
        "".join(page([cat()])),
        "[slider(pictures[0]).valueAsNumber, read(pictures[0]), sweep(pictures[0])]",
    )
    assert first == stops[position]
    assert first == {
        "source": CAT,
        "struck": ["old", "very soundly"],
        "text": cat().text,
        "length": "3 of 6 words (as requested)",
        "warnings": "",
        "faded": ["JJ", "old", "ADVP", "RB", "very", "RB", "soundly"],
    }
    assert [len(stop["text"].split()) for stop in stops] == [1, 2, 3, 4, 5, 6]
    assert {stop["source"] for stop in stops} == {CAT}
    assert (stops[4]["struck"], stops[4]["faded"]) == (["very"], ["RB", "very"])
    assert (stops[5]["text"], stops[5]["struck"], stops[5]["faded"]) == (CAT, [], [])


def test_a_result_that_no_word_limit_gives_is_a_stop_with_its_warning(ask):
    first, last, again = ask(
        "".join(page([flat(["elephants", "trumpet"], [0.9, 0.8], max_bytes=3)])),
        "[read(pictures[0]), slide(pictures[0], 99), slide(pictures[0], 0)]",
    )
    assert first == again
    assert first["text"] == "" and "No word fits" in first["warnings"]
    assert (last["text"], last["warnings"]) == ("elephants trumpet", "")


def test_markup_in_the_text_stays_text(ask):
    words = [
        "</script><script>window.ran=1</script>",
        "\"'><svg/onload=window.ran=1>",
        "</title></text><b>bold</b>",
        "&amp;{{7*7}}\\u0041",
        "😀é<!--",
    ]
    result = flat(words, [0.9, 0.1, 0.8, 0.2, 0.7])
    question = """{
      first: read(pictures[0]), stops: sweep(pictures[0]), ran: "ran" in window,
      labels: all("text").map((label) => label.textContent),
      planted: all("b, [onload], .treeprune-picture script").length,
    }"""
    for markup in "".join(page([result])), notebook(result):
        seen = ask(markup, question)
        assert (seen["ran"], seen["planted"]) == (False, 0)
        assert seen["labels"][3::2] == words
        assert seen["first"]["struck"] == words[1::2]
        assert seen["first"]["text"] == " ".join(words[::2])
        assert {stop["source"] for stop in seen["stops"]} == {" ".join(words)}
        assert seen["stops"][-1]["text"] == " ".join(words)


def test_pictures_in_a_notebook_leave_each_other_and_the_page_alone(ask):
    seen = ask(
        notebook(cat(), cat(), cat()),
        """{
          focused: (slider(pictures[1]).focus(), document.activeElement === slider(pictures[1])),
          texts: (slide(pictures[1], 99), pictures.map((picture) => read(picture).text)),
          selectors: [...document.styleSheets[0].cssRules]
            .flatMap((rule) => rule.selectorText.split(",")),
        }""",
    )
    assert seen["focused"]
    assert seen["texts"] == [cat().text, CAT, cat().text]
    assert {selector.split()[0] for selector in seen["selectors"]} == {".treeprune-picture"}


def test_without_scripts_and_styles_the_result_shows_and_the_slider_does_not(ask):
    stripped = re.sub(r"<(script|style)>.*?</\1>", "", notebook(cat()), flags=re.DOTALL)
    seen, has_slider = ask(stripped, "[read(pictures[0]), slider(pictures[0]).checkVisibility()]")
    assert seen["text"] == "The cat slept."
    assert seen["struck"] == ["old", "very soundly"]
    assert "ADVP" in seen["faded"] and not has_slider


def test_blank_long_and_many_sentences_fit_the_page(ask):
    deep = "(S (NN word) " * 1999 + "(NN word)" + ")" * 1999
    results = [
        compressed(" \n", [], []),
        compressed(" ".join(["word"] * 2000), [deep], [0.9, 0.1] * 1000),
        flat(["W" * 5000, "fell"], [0.9, 0.1]),
        compressed("\n\n".join([CAT] * 60), [CAT_TREE] * 60, CAT_SCORES * 60),
    ]
    seen = ask(
        "".join(page(results)),
        """{
          blank: pictures[0].innerText,
          trees: pictures.map((picture) => all(".tp-tree", picture).length),
          scrolls: [document.documentElement, all(".tp-tree")[0]]
            .map((box) => box.scrollWidth > box.clientWidth),
          first: pictures.slice(1).map(read),
          redrawn: pictures.slice(1).map((picture) => slide(picture, slider(picture).value)),
          whole: pictures.slice(1).map((picture) => slide(picture, 99).text),
        }""",
    )
    assert seen["blank"] == "This record is blank."
    assert seen["trees"] == [0, 1, 1, 60]
    assert seen["scrolls"] == [False, True]
    assert seen["first"] == seen["redrawn"]
    assert seen["whole"] == [result.source for result in results[1:]]


def test_nodes_show_their_probability_and_phrases_the_mean():
    found = re.findall(
        r'<title>(.*?)</title>.*?<rect [^>]*fill="(.*?)"', fragment(cat()), re.DOTALL
    )
    fills = dict(found)
    assert fills["cat: keep probability 1.00"] == "#58a6e8"
    assert fills["very: keep probability 0.00"] == "#f59e42"
    assert {"NP: mean keep probability 0.70", "ADVP: mean keep probability 0.10"} <= set(fills)


def test_a_page_is_streamed_and_names_no_other_file():
    results = iter([cat(), cat(), cat()])
    next(part for part in page(results) if "soundly" in part)
    assert len(list(results)) == 2
    assert not re.search(r'src=|href="(?!data:)|url\(|@import|://', "".join(page([cat()])))
    assert "no records" in "".join(page([]))


@given(trees(tags=("S", "WHADVP", "-LRB-"), words=("I", "a", "extraordinarily", "日本語")))
def test_boxes_stay_apart_and_inside_the_picture(tree):
    placed = lay_out(tree)
    for box in placed.boxes:
        assert box.width / 2 <= box.x <= placed.width - box.width / 2
        assert 0 < box.y < placed.height
    for one, other in combinations(placed.boxes, 2):
        assert one.y != other.y or other.x - one.x >= (one.width + other.width) / 2
