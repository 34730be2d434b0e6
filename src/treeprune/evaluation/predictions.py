"""A network's predictions, set beside their references."""

from itertools import compress

from treeprune.corpora.corpus import Example
from treeprune.decoding.ranking import keep_best
from treeprune.evaluation.metrics import Comparison
from treeprune.models.neural.network import Prediction


def compare(example: Example, prediction: Prediction) -> Comparison:
    source = example.source
    reference = list(compress(source, example.keep))
    at_gold_length = list(compress(source, keep_best(prediction.probabilities, len(reference))))
    return Comparison(
        source, reference, prediction.words, example.keep, prediction.keep, at_gold_length
    )
