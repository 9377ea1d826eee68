"""Folds over events, and queries over a read-only history."""
