"""Count-based and SVM models that score nodes and rules, and their language model."""
