import json

TEXT = "The council, which met late, approved the plan. It rained. Prices rose sharply in May."


def test_mined_pairs_are_a_corpus_and_the_yield_is_told(treeprune, tmp_path):
    abstracts = [
        "The council approved the plan. It rained.",
        "Prices fell.",
        "Rose prices",
        "In May",
    ]
    (tmp_path / "docs.jsonl").write_text(
        json.dumps({"id": "a", "text": TEXT, "summaries": abstracts})
    )
    result = treeprune("data", "mine", "docs.jsonl")
    assert [json.loads(line) for line in result.stdout.splitlines()] == [
        {"id": "a.1", "text": TEXT[:47], "summaries": ["The council approved the plan."]},
        {"id": "a.5", "text": "Prices rose sharply in May.", "summaries": ["In May"]},
    ]
    assert (
        "2 pairs from 5 abstract sentences in 1 document: a yield of 40.00%. 1 more"
        in result.stderr
    )
    assert treeprune("data", "mine", "docs.jsonl", "--output", "docs.jsonl").returncode == 2
