"""Ablation: pairs of forks with and without a change, and what their answers show."""
