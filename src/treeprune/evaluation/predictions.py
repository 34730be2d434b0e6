"""A network's predictions, set beside their references."""

from collections.abc import Sequence
from itertools import compress
from statistics import fmean

from treeprune.corpora.corpus import Example
from treeprune.decoding.search.ranking import keep_best
from treeprune.evaluation.metrics import Comparison
from treeprune.models.scorer import Hint, Prediction, Scorer


def hint_for(example: Example, *, with_rate: bool = False) -> Hint:
    return Hint(example.annotator, fmean(example.keep) if with_rate else None)


def compare(
    example: Example, prediction: Prediction, told_rate: Prediction | None = None
) -> Comparison:
    """`told_rate` is the prediction that ranks the words at gold length, if it is another."""
    source = example.source
    reference = list(compress(source, example.keep))
    ranking = (told_rate or prediction).probabilities
    at_gold_length = list(compress(source, keep_best(ranking, len(reference))))
    return Comparison(
        source, reference, prediction.words, example.keep, prediction.keep, at_gold_length
    )


def predict_examples(
    network: Scorer, examples: Sequence[Example], *, with_rate: bool = False
) -> list[Prediction]:
    hints = [hint_for(example, with_rate=with_rate) for example in examples]
    return network.predict([example.tree for example in examples], hints)


def compare_all(
    network: Scorer, examples: Sequence[Example], predictions: Sequence[Prediction]
) -> list[Comparison]:
    """Only the output at gold length comes from a network that was told the reference's rate."""
    told = (
        predict_examples(network, examples, with_rate=True) if network.reads_rate else predictions
    )
    return list(map(compare, examples, predictions, told))
