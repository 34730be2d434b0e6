import json
import logging
from itertools import compress

import pytest

from treeprune import InputError
from treeprune.corpora.loading import load_corpus
from treeprune.corpora.pairs import read_pairs
from treeprune.corpora.sources import Custom
from treeprune.corpora.wording import align_written, words_of
from treeprune.files.writing import write_text

PAIRS = [
    ("Today, the café shut early.", "The café shut."),
    ("Heavy rain closed two roads", "Rain closed roads."),
    ("The old mayor didn't resign.", "The mayor didn't resign."),
]
KEPT = ["The mayor did n't resign .", "rain closed roads", "the café shut ."]
LONG, SHORT = ("".join(f"{text}\n" for text in column) for column in zip(*PAIRS, strict=True))


def jsonl(text, summary):
    return "".join(json.dumps({text: long, summary: short}) + "\n" for long, short in PAIRS)


def table(header, row):
    return header + "".join(row.format(*pair) + "\n" for pair in PAIRS)


@pytest.fixture
def custom(tmp_path, monkeypatch):
    """Write files, and make a corpus of the first."""
    monkeypatch.chdir(tmp_path)

    def make(files, **options):
        for name, content in files.items():
            write_text(tmp_path / name, content)
        return Custom(**{"path": next(iter(files))} | options)

    return make


def kept(source):
    splits = read_pairs(source, annotator=1).splits.values()
    return sorted(" ".join(compress(pair.words, pair.keep)) for pairs in splits for pair in pairs)


@pytest.mark.parametrize(
    ("files", "options"),
    [
        ({"a.jsonl": jsonl("text", "summaries")}, {}),
        ({"a.jsonl": jsonl("Source", "target")}, {}),
        ({"a.jsonl": jsonl("a", "b")}, {"text_field": "a", "summary_field": "b"}),
        ({"a.csv": table("My pairs\nSentence;Compression \n", "{};{}")}, {}),
        ({"a.csv": table("source,text,summary\n", 'BBC,"{}",{}')}, {}),
        ({"a.csv": table("text,summaries\n", '"{}","[""{}"", ""x""]"')}, {}),
        ({"a.csv": table("", '"{}",{}')}, {}),
        ({"a.tsv": table("", "{}\t{}")}, {}),
        ({"a.txt": LONG, "b.txt": SHORT + "\n"}, {"summary_path": "b.txt"}),
        ({"a.src": LONG, "a.tgt": SHORT}, {}),
    ],
)
def test_every_form_gives_the_same_pairs(custom, files, options):
    assert kept(custom(files, **options)) == KEPT


def test_a_folder_may_hold_tables_and_parallel_files(custom):
    files = {"train.src": LONG, "train.tgt": SHORT, "dev.tsv": table("", "{}\t{}")}
    source = custom(files | {"test.jsonl": jsonl("text", "summary")}, path=".")
    assert kept(source) == sorted(KEPT * 3)


@pytest.mark.parametrize(
    ("text", "compression", "expected"),
    [
        ("The man said the dog ran.", "The dog ran.", "the dog ran ."),
        ("He joined the U.S. army", "He joined the U.S.", "He joined the U.S."),
        ("Acme Inc. fell on Monday.", "Acme Inc. fell", "Acme Inc. fell"),
        ("We do n't sell it , he said .", "We don't sell it.", "We do n't sell it ."),
        ("It cost just £10.", "It cost £ 10.", "It cost £10 ."),
        ("Go in to the house.", "Go into the house.", None),
        ("Prices rose", ".", None),
        ("Prices rose", "Prices rose!", None),
    ],
)
def test_alignment_allows_for_case_and_a_final_stop_only(text, compression, expected):
    words = words_of(text)
    keep = align_written(words, compression)
    assert (keep and " ".join(compress(words, keep))) == expected


def test_the_style_of_quotes_makes_no_difference():
    assert align_written(words_of("He said “no” twice."), 'He said "no".') == (
        (True,) * 5 + (False, True)
    )


def test_a_document_column_keeps_its_rows_together(custom):
    rows = "".join(f"d{n % 10},Row number {n},Row\n" for n in range(30))
    pairs = read_pairs(custom({"a.csv": "Doc ID,text,target\n" + rows}), annotator=1)
    assert [len(split) for split in pairs.splits.values()] == [24, 3, 3]
    assert [len({p.row.document for p in split}) for split in pairs.splits.values()] == [8, 1, 1]


def test_unaligned_pairs_are_counted_and_placed(custom, caplog, monkeypatch):
    good = "".join(f"{split}\tPrices fell fast.\tPrices fell.\n" for split in ["train", "dev"])
    bad = "test\tPrices fell.\tPrices rose.\n" * 4
    files = {"a.tsv": "split\ttext\ttarget\n" + good + bad + "test\tIt fell.\tIt fell.\n"}
    count = "4 of 7 pairs (a.tsv, line 4; a.tsv, line 5; a.tsv, line 6; ...)"
    with pytest.raises(InputError, match=r'a\.tsv, line 4: "rose" is in the') as error:
        kept(custom(files))
    assert count in str(error.value)
    monkeypatch.setattr(logging.getLogger("treeprune"), "propagate", True)
    assert len(kept(custom(files, skip_unaligned=True))) == 3
    assert count in caplog.text


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.csv": table("long;short\n", "{};{}")}, r'"long", "short".*corpus\.text_field'),
        ({"a.csv": table("text;short\n", "{};{}")}, r"'short'.*corpus\.summary_field"),
        ({"a.txt": LONG}, r"corpus\.summary_path"),
        ({"a.src": LONG, "a.tgt": "One.\n"}, r"a\.src has 3 lines and a\.tgt has 1"),
        ({"a.src": "\n" + LONG, "a.tgt": SHORT + "One.\n"}, "line 1: the line is blank"),
    ],
)
def test_a_mistake_says_what_to_do(custom, files, message):
    with pytest.raises(InputError, match=message):
        kept(custom(files))


def test_given_trees_decide_the_tokens_of_untokenised_text(custom):
    rows = "".join(f"A well-known dog{n} ran.\tKnown dog{n} ran.\n" for n in range(3))
    tree = "(S (D A) (R well) (H -) (V known) (N dog{}) (V ran) (. .))\n"
    source = custom({"a.tsv": rows, "a.ptb": "".join(map(tree.format, range(3)))})
    corpus = load_corpus(source, annotator=1, parser="auto")
    assert (corpus.parser, corpus.test[0].keep) == ("given", (False,) * 3 + (True,) * 4)
