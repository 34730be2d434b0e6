"""The queries on a Penn Treebank tree that the rules need."""

from collections.abc import Iterable

from treeprune.trees.tree import Tree

VERBS = ("VB", "VBD", "VBG", "VBN", "VBP", "VBZ", "MD", "TO")
FINITE = ("VBD", "VBP", "VBZ", "MD")
NOUNS = ("NN", "NNS", "NNP", "NNPS")
CLAUSES = ("S", "SINV", "SQ", "SBARQ")
_AUXILIARIES = frozenset(
    "am is are was were be been being have has had having do does did get gets got "  # noqa: SIM905
    "'s 're 've 'd 'm".split()
)

# The head rules give, for each phrase, the direction of search and the labels, best first.
_NOMINAL = [(-1, (*NOUNS, "POS", "PRP", "EX", "NX")), (1, ("NP", "NML")), (-1, ("CD", "QP"))]
_HEADS: dict[str, list[tuple[int, tuple[str, ...]]]] = {
    "NP": _NOMINAL,
    "NML": _NOMINAL,
    "WHNP": [*_NOMINAL, (1, ("WHNP",))],
    "VP": [(1, VERBS), (1, ("VP",))],
    "PP": [(1, ("IN", "TO", "VBG", "VBN", "PP"))],
    "ADJP": [(-1, ("JJ", "JJR", "JJS", "VBN")), (1, ("ADJP",))],
    "ADVP": [(-1, ("RB", "RBR", "RBS"))],
    "SBAR": [(1, ("S", "SQ", "SINV", "SBAR"))],
    "S": [(1, ("VP",)), (1, CLAUSES)],
    "SINV": [(1, ("VP",)), (1, VERBS)],
    "SQ": [(1, ("VP",)), (1, VERBS)],
    "SBARQ": [(1, ("SQ", "S", "SBARQ"))],
}


class Syntax:
    """This class answers questions about one sentence's parse.

    A position is an index into the words, and a node is an index into the tree.
    """

    def __init__(self, tree: Tree) -> None:
        self.labels, self.parents = tree.labels, tree.parents
        self.children, self.spans = tree.children(), tree.spans()
        self.phrases = list(tree.phrases())
        self._starting = {self.spans[node].start: node for node in reversed(self.phrases)}
        self.forms, self.tags = tree.words(), tree.word_tags()
        self.lower = [form.lower() for form in self.forms]
        self.tag_nodes = [tree.parents[leaf] for leaf in tree.leaves()]
        self.is_word = [any(map(str.isalnum, form)) for form in self.forms]

    def __len__(self) -> int:
        return len(self.forms)

    def words(self, positions: Iterable[int]) -> list[int]:
        """Return the positions that are not punctuation."""
        return [position for position in positions if self.is_word[position]]

    def words_of(self, *nodes: int) -> list[int]:
        return [n for node in nodes for n in self.spans[node] if self.is_word[n]]

    def phrase_around(self, position: int) -> int:
        return max(self.parents[self.tag_nodes[position]], 0)

    def children_labelled(self, node: int, *labels: str) -> list[int]:
        return [child for child in self.children[node] if self.labels[child] in labels]

    def is_coordination(self, node: int) -> bool:
        """Say whether a conjunction joins the node's children, rather than merely starting it."""
        joints = self.children_labelled(node, "CC", "CONJP")
        return any([self.spans[joint][0]] != self.words_of(node)[:1] for joint in joints)

    def follows_comma(self, node: int) -> bool:
        return self.spans[node].start > 0 and self.forms[self.spans[node].start - 1] == ","

    def verb_group(self, node: int) -> tuple[list[int], list[int]]:
        """Return a phrase's own verbs, and the verb phrases in it that continue its predicate."""
        verbs, below = self.children_labelled(node, *VERBS), self.children_labelled(node, "VP")
        if self.labels[node] != "VP" or not (verbs and below) or self.is_coordination(node):
            return verbs, below
        # A flat parse also puts "…, police said" and "…, raising fears" here.
        if below[0] < verbs[0]:
            return [], below
        is_auxiliary = self.labels[verbs[-1]] in ("MD", "TO") or any(
            self.lower[self.spans[verb][0]] in _AUXILIARIES for verb in verbs
        )
        return verbs, below if is_auxiliary else []

    def head_child(self, node: int) -> int:
        children = self.children[node]
        if self.labels[node] == "VP" and any(group := self.verb_group(node)):
            return (group[0] or group[1])[0]
        for step, labels in _HEADS.get(self.labels[node], []):
            for child in children[::step]:
                if self.labels[child] in labels:
                    return child
        return next((child for child in children[::-1] if self.words_of(child)), children[-1])

    def head_words(self, node: int) -> list[int]:
        """Return the position of the lexical head, or of each conjunct's head."""
        heads, pending = [], [node]
        while pending:
            node = pending.pop()
            if len(self.spans[node]) == 1:
                heads.append(self.spans[node][0])
                continue
            head = self.head_child(node)
            is_joined = self.is_coordination(node)
            pending += self.children_labelled(node, self.labels[head]) if is_joined else [head]
        return heads

    def subject(self, clause: int) -> int | None:
        verb = self.head_child(clause)
        if self.labels[clause] in ("SINV", "SQ"):
            return next(iter(self.children_labelled(clause, "NP")), None)
        for labels in (("NP",), ("S", "SBAR")):
            before = [child for child in self.children_labelled(clause, *labels) if child < verb]
            if before and self.labels[verb] == "VP":
                # In a flat "Smith, a lawyer, won", the last noun phrase is only an aside.
                return next((c for c in before[::-1] if not self._is_aside(c)), before[-1])
        return None

    def _is_aside(self, node: int) -> bool:
        return self.follows_comma(node) and self.forms[self.spans[node].stop] == ","

    def reported_clause(self, clause: int) -> int | None:
        """Return the reported clause in a sentence like "Prices rose, officials said", or None."""
        first = next((child for child in self.children[clause] if self.words_of(child)), clause)
        if self.labels[clause] not in ("S", "SINV") or self.labels[first] != "S":
            return None
        has_speaker = self.subject(clause) not in (None, first)
        return first if has_speaker and self.subject(first) is not None else None

    def phrase_from(self, position: int) -> int | None:
        """Return the largest phrase that starts at a word, or None."""
        return self._starting.get(position)
