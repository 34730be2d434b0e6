from functools import cache


def remember_passes(model):
    """Let a Compressor or Headliner run its networks once for each batch, whatever the limits.

    A whole batch is the key, so the results are exactly those of running it again.
    """
    parse, predict = cache(model._parser.parse), cache(model._network.predict)
    model._parser.parse = lambda sentences: parse(tuple(map(tuple, sentences)))
    model._network.predict = lambda trees, hints=(): predict(tuple(trees), tuple(hints) or None)
    return model
