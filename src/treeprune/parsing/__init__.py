"""From words to trees, with benepar."""
