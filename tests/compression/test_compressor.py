"""The packaged models, on raw text."""

import itertools
import json
import math
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from remembering import remember_passes

from treeprune import Compressor, InputError
from treeprune.files.locations import packaged

INPUTS = Path(__file__).parents[1] / "inputs"
AWKWARD = (INPUTS / "awkward.txt").read_text("utf-8").removesuffix("\n").split("\n")
# 400 words still take three of the parser's pieces and three of the encoder's windows.
SHORTENED = [" ".join(line.split(" ")[:400]) for line in AWKWARD]
NEGATIONS = [row.split("\t") for row in (INPUTS / "negations.tsv").read_text("utf-8").splitlines()]
MORE_NEGATIONS = [
    ("Nobody in the crowded hall was hurt when the old roof fell in.", "nobody", "hurt"),
    ("The driver left the scene without calling the police.", "without", "calling"),
    ("Neither the mayor nor her deputy attended the long hearing.", "neither", "attended"),
    ("The senator said that she had not, at any time, accepted gifts.", "not", "accepted"),
    ("THE FIRM DID NOT PAY ITS WORKERS FOR MONTHS", "not", "pay"),
    ("Few engineers trust the new deployment tool.", "few", "trust"),
    ("Not all users can access the admin page.", "not all", "access"),
    ("No new cases of measles were reported in the region last week.", "no", "reported"),
]
AROUND = "\"'“”‘’()[]{},.;:!?…—"
SENTENCE = "The council, which met late on Tuesday, approved a $4.5m plan to rebuild the wall."


@pytest.fixture(scope="module")
def compressor():
    return remember_passes(Compressor.load())


def bare_words(text):
    return [word for chunk in text.lower().split() if (word := chunk.strip(AROUND))]


def assert_whole_words_in_order(result):
    remaining = iter(bare_words(result.source))
    assert all(word in remaining for word in bare_words(result.text))
    assert all(result.source[token.start : token.end] == token.text for token in result.tokens)


@pytest.mark.parametrize(
    ("lines", "options"),
    [
        (AWKWARD, {}),
        (AWKWARD, {"ratio": 0.3}),
        (SHORTENED, {"max_words": 1}),
        (SHORTENED, {"max_bytes": 75}),
    ],
)
def test_every_awkward_line_is_answered(compressor, lines, options):
    for line, result in zip(lines, compressor.compress_all(lines, **options), strict=True):
        assert bool(result.text.strip()) == bool(line.strip())
        assert_whole_words_in_order(result)
        most = options.get("max_words") or math.ceil(options.get("ratio", 1) * len(line.split()))
        assert len(result.text.split()) <= most
        assert len(result.text.encode()) <= options.get("max_bytes", math.inf)


@pytest.mark.parametrize(
    ("lines", "options"), [(SHORTENED, {"ratio": 1}), (AWKWARD, {"threshold": 0})]
)
def test_with_nothing_deleted_the_output_is_the_input(compressor, lines, options):
    assert [result.text for result in compressor.compress_all(lines, **options)] == lines


@pytest.mark.parametrize(("text", "negation", "negated"), [*NEGATIONS[1:], *MORE_NEGATIONS])
def test_no_limit_reverses_a_meaning(compressor, text, negation, negated):
    limits = [{"max_words": n} for n in range(1, 16)] + [{"max_bytes": n} for n in range(4, 80, 9)]
    outputs = [compressor.compress(text, **limit).text.lower() for limit in [{}, *limits]]
    with_negated = [output for output in outputs if negated in bare_words(output)]
    assert with_negated
    assert all(re.search(rf"\b{negation}\b", output) for output in with_negated)


@pytest.mark.parametrize(
    ("text", "never"),
    [
        ("Ursula von der Leyen met Martin Luther King Jr. in Paris.", r"(?<!der )Leyen|\.\."),
        ("The small café sells its famous cake for 5 € on Sundays.", r"5(?! €)"),
        ("She chose Python, not Java, for the project.", r"not(?! Java)"),
        ("An extremely old European engineer wrote the algorithm.", r"An European"),
    ],
)
def test_names_amounts_and_function_words_are_not_broken(compressor, text, never):
    for words in range(5, len(text.split())):
        assert not re.search(never, compressor.compress(text, max_words=words).text)


PIECES = ["the", "Ann", "not", "ran", "é", "🎉", "5", "\u200b", *" \n\t  ,.\"'(“”)—$-"]


@given(
    st.lists(st.sampled_from(PIECES), max_size=25).map("".join),
    st.integers(1, 40),
    st.integers(1, 6),
    st.booleans(),
)
def test_limits_hold_on_any_text(compressor, text, size, words, constraints):
    result = compressor.compress(text, max_bytes=size, max_words=words, constraints=constraints)
    assert len(result.text.encode()) <= size
    assert len(result.text.split()) <= words


def test_a_long_document_uses_its_allowance_and_keeps_its_paragraphs(compressor):
    text = "\n\n".join([f"{SENTENCE} Heavy rain closed two roads on Sunday."] * 40)
    result = compressor.compress(text, ratio=0.6, keep=["harbour", "two roads"])
    assert 0.98 * 528 <= len(result.text.split()) <= 528
    assert result.text.count("\n\n") == 39
    assert result.text.lower().count("two roads") == 40


def test_compress_all_is_lazy(compressor):
    results = compressor.compress_all(itertools.repeat(SENTENCE), max_words=5)
    assert len(next(results).text.split()) == 5
    with pytest.raises(InputError, match="For one, call compress"):
        compressor.compress_all(SENTENCE)


def test_packaged_weights_stay_under_8_mb_each():
    for name in ("parser", "compressor", "discourse", "headliner"):
        files = list((packaged("data") / "models" / name).iterdir())
        assert 0 < sum(file.stat().st_size for file in files) < 8e6


def test_the_command_carries_fields_and_loads_no_training_library(fresh_treeprune, tmp_path):
    (tmp_path / "rows.csv").write_text(f'text;Body\n7;"{SENTENCE}"\n', "utf-8")
    arguments = ["rows.csv", "--field", "body", "--format", "jsonl", "--max-words", 6]
    result = fresh_treeprune("compress", *arguments, env={"PYTHONPROFILEIMPORTTIME": "1"})
    row = json.loads(result.stdout)
    assert (row["input_text"], row["text"], len(row["compression"].split())) == ("7", SENTENCE, 6)
    assert set(row["tokens"][0]) == {"text", "start", "end", "probability", "keep"}
    assert not re.search(r"\| +(hydra|pytorch_lightning|wandb)$", result.stderr, re.MULTILINE)


def test_a_failed_command_names_the_line_and_leaves_the_output_alone(treeprune, tmp_path):
    (tmp_path / "out.txt").write_text("earlier")
    arguments = ["--lines", "--max-words", 2, "--keep", "met late on", "--output", "out.txt"]
    result = treeprune("compress", *arguments, stdin=f"Hello\n{SENTENCE}\n")
    assert result.returncode == 2
    assert re.fullmatch(r'error: .*line 2: Cannot keep "met late on" .* 2 words.*\n', result.stderr)
    assert (tmp_path / "out.txt").read_text() == "earlier"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["in.txt", "--output", "in.txt"], "would overwrite"),
        (["in.txt", "--text", "a"], "not both"),
        (["absent.txt"], "no such file"),
        (["in.txt", "--ratio", "60"], "at most 1"),
    ],
)
def test_a_wrong_call_exits_with_2(treeprune, tmp_path, arguments, message):
    (tmp_path / "in.txt").write_text(SENTENCE)
    result = treeprune("compress", *arguments)
    assert result.returncode == 2
    assert message in result.stderr
