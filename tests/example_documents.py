"""Made-up documents from the demo's sentences, as rows and in GUM's layout."""

import json

from treeprune.files.locations import packaged
from treeprune.trees.brackets import format_tree, read_trees

DEMO = packaged("data") / "demo"


def documents(split):
    """Each has three sentences with their trees, and the first one's compression as its title."""
    rows = map(json.loads, (DEMO / "demo.jsonl").read_text("utf-8").splitlines())
    pairs = zip(rows, (tree for _, tree in read_trees(DEMO / "demo.ptb")), strict=True)
    own = [pair for pair in pairs if pair[0]["split"] == split][: 48 if split == "train" else 9]
    for start in range(0, len(own), 3):
        parts = own[start : start + 3]
        yield parts[0][0]["summaries"][0].rstrip(" ."), [tree for _, tree in parts]


def write_articles(folder):
    folder.mkdir(parents=True)
    for split in ("train", "validation", "test"):
        rows = [
            {"id": f"{split}{n}", "summaries": [title]}
            | {"text": " ".join(word for tree in trees for word in tree.words())}
            for n, (title, trees) in enumerate(documents(split))
        ]
        (folder / f"{split}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return folder


def write_gum(folder):
    listing = "# Splits\n"
    for part in ("const", "dep", "rst/lisp_nary"):
        (folder / part).mkdir(parents=True)
    for split in ("train", "validation", "test"):
        listing += f"\n## {split.replace('validation', 'dev')}\n"
        for n, (title, trees) in enumerate(documents(split)):
            listing += f"* {(name := f'GUM_news_{split}{n}')}\n"
            heading = f"(ROOT {' '.join(f'(NN {word})' for word in title.split())})"
            (folder / f"const/{name}.ptb").write_text(
                "\n".join([heading, *map(format_tree, trees)]), "utf-8"
            )
            meta = f"# meta::title = {title}\n# meta::summary1 = (human1) {title}\n"
            (folder / f"dep/{name}.conllu").write_text(meta + "# sent_id = 1\n\n" * 4, "utf-8")
            texts = [title, *(" ".join(tree.words()) for tree in trees)]
            roles = [
                "Satellite organization",
                "Nucleus span",
                "Satellite elaboration",
                "Satellite context",
            ]
            units = (
                "( {} (leaf 1) (rel2par {}) (text _!{}_!) )".format(*role.split(), text)
                for role, text in zip(roles, texts, strict=True)
            )
            (folder / f"rst/lisp_nary/{name}.dis").write_text(
                f"( Root {' '.join(units)} )", "utf-8"
            )
    (folder / "splits.md").write_text(listing)
