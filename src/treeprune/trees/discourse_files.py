"""Discourse trees as the RST Treebank (.dis), RSTTool and rstWeb (.rs3, .rs4) write them."""

import re
from collections import defaultdict
from pathlib import Path
from typing import Any
from xml.parsers.expat import ErrorString

from defusedxml import DefusedXmlException, ElementTree

from treeprune.errors import InputError, place
from treeprune.files import limits
from treeprune.files.text import joined, read_lines, unpacked_name
from treeprune.trees.brackets import ROOT
from treeprune.trees.discourse import NUCLEUS, SATELLITE, SPAN, discourse_tag, with_units
from treeprune.trees.tree import Tree

_DIS_PIECE = re.compile(
    r"\(\s*(?P<node>Root|Nucleus|Satellite)\b"
    r"|\(\s*(?:span|leaf)[\d\s]+\)|//TT_ERR"
    r"|\(\s*rel2par\s(?P<relation>[^()]*)\)"
    r"|\(\s*text\s+_!(?P<text>(?:(?!_!).)*+)_!(?://TT_ERR)?\s*\)"
    r"|(?P<close>\))|(?P<other>\S+)",
    re.DOTALL,
)
_Part = tuple[int, str, Any]
"""A part is a subtree: the position of its first segment, its label, and its children."""
_XML_DECLARATION = re.compile(r"\A\s*<\?xml[^>\n]*>")


def read_discourse(path: Path) -> Tree:
    """Read a file's tree, with a leaf for each elementary discourse unit."""
    parsers = {".dis": parse_dis, ".rs3": parse_rs3, ".rs4": parse_rs3}
    suffix = unpacked_name(path).suffix.lower()
    if suffix not in parsers:
        raise InputError(f"{path} is no discourse tree. Give a .dis, .rs3 or .rs4 file.")
    text = joined(read_lines(path), str(path), "the tree", most=limits.RECORD_CHARACTERS)
    return parsers[suffix](text, str(path))


def parse_dis(text: str, name: str) -> Tree:
    labels: list[str] = []
    parents: list[int] = []
    path: list[int] = []
    units: set[int] = set()

    def fault(position: int, message: str) -> InputError:
        return InputError(f"{place(name, 1 + text.count(chr(10), 0, position))}: {message}")

    for piece in _DIS_PIECE.finditer(text):
        kind, start = piece.lastgroup, piece.start()
        is_root = piece["node"] == "Root"
        if kind == "other" or (kind and (bool(labels) if is_root else not path)):
            raise fault(start, f'"{piece[0].split()[0][:40]}" is out of place. Check the brackets.')
        if kind in ("node", "text"):
            if path and (path[-1] in units or (kind == "text" and path[-1] < len(labels) - 1)):
                raise fault(start, "a node has both a text and other parts. Check the brackets.")
            parents.append(path[-1] if path else -1)
        if len(path) > (most := limits.TREE_DEPTH):
            raise limits.too_large(name, "the tree", most, "levels", "Check its brackets.")
        if kind == "node":
            path.append(len(labels))
            labels.append(ROOT if is_root else discourse_tag(piece["node"][:3], "span"))
        elif kind == "text":
            units.add(path[-1])
            labels.append(" ".join(piece["text"].replace("<P>", " ").split()))
        elif kind == "relation" and path[-1]:
            labels[path[-1]] = discourse_tag(labels[path[-1]][:3], piece["relation"])
        elif kind == "close" and path.pop() == len(labels) - 1:
            raise fault(start, "a node has no text. Give it (text _!…_!).")
    if path or not labels:
        raise fault(len(text.rstrip()), "the tree is missing or not closed. It may be cut off.")
    if 0 in units:
        return _without_empty_units(Tree((ROOT, SPAN, labels[1]), (-1, 0, 1)), name)
    return _without_empty_units(Tree(tuple(labels), tuple(parents)), name)


def parse_rs3(text: str, name: str) -> Tree:
    """Parse RSTTool's XML, where a satellite is its nucleus's child. They become siblings here."""
    root = _xml(text, name)
    elements = [element for element in root.iter() if element.tag in ("segment", "group")]
    by_id = {element.get("id"): element for element in elements}
    if len(by_id) < len(elements) or None in by_id:
        raise InputError(f"{name}: every segment and group needs an id of its own.")
    below = defaultdict(list)
    for key, element in by_id.items():
        parent = element.get("parent") or None
        if parent is not None and parent not in by_id:
            raise InputError(f'{name}: {element.tag} {key} has the unknown parent "{parent}".')
        below[parent].append(key)
    order = list(below[None])
    for key in order:
        order += below[key]
    if len(order) < len(elements):
        raise InputError(f"{name}: some parents form a circle. Mend the tree in its editor.")

    segments = {e.get("id"): n for n, e in enumerate(elements) if e.tag == "segment"}
    multinuclear = {rel.get("name") for rel in root.iter("rel") if rel.get("type") == "multinuc"}
    parts: dict[str | None, list[_Part]] = {}
    for key in reversed(order):
        core: list[_Part] = [(segments[key], _text_of(by_id[key]), [])] if key in segments else []
        satellites: list[_Part] = []
        for child in filter(parts.get, below[key]):
            relation = by_id[child].get("relname", "span")
            is_joined = by_id[key].get("type") == "multinuc" and relation in multinuclear
            is_nucleus = key not in segments and (relation == "span" or is_joined)
            tag = discourse_tag(NUCLEUS if is_nucleus else SATELLITE, relation)
            (core if is_nucleus else satellites).append((parts[child][0][0], tag, parts[child]))
        core.sort()
        parts[key] = sorted(satellites + ([(core[0][0], SPAN, core)] if core else []))
    tops = [(parts[key][0][0], f"{NUCLEUS}:joint", parts[key]) for key in below[None] if parts[key]]
    return _without_empty_units(_flattened(sorted(tops), name), name)


def _xml(text: str, name: str) -> Any:
    try:
        # The text is decoded already, whatever encoding it declares.
        return ElementTree.fromstring(_XML_DECLARATION.sub("", text))
    except ElementTree.ParseError as error:
        where = place(name, error.position[0])
        raise InputError(f"{where}: not valid XML ({ErrorString(error.code)}). Mend it.") from error
    except DefusedXmlException as error:
        raise InputError(f"{name} declares XML entities. Write their text out.") from error


def _text_of(segment: Any) -> str:
    return " ".join("".join(segment.itertext()).split())


def _flattened(tops: list[_Part], name: str) -> Tree:
    labels, parents, last = [ROOT], [-1], -1
    pending = [(0, part) for part in reversed(tops)]
    while pending:
        parent, (position, label, parts) = pending.pop()
        if position < last:
            raise InputError(f"{name}: its relations cross, so it is no tree. Mend them.")
        last = position
        pending += [(len(labels), part) for part in reversed(parts)]
        labels.append(label)
        parents.append(parent)
    return Tree(tuple(labels), tuple(parents))


def _without_empty_units(tree: Tree, name: str) -> Tree:
    keep = [bool(text) for text in tree.words()]
    if not any(keep):
        raise InputError(f"{name} has no text. Give a tree whose units hold their words.")
    return with_units(tree, keep)
