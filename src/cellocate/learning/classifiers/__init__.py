"""Classifiers that tune themselves on inner folds. `base` says what they have in common."""
