"""Ablation: whether a change causes a trait, by pairs of forks with and without it."""

from mindlog.adapters.ablation.planning import plan
from mindlog.adapters.ablation.ratings import export_answers, read_ratings
from mindlog.adapters.ablation.records import answers, experiment, experiments
from mindlog.adapters.ablation.scoring import leading, rescore, scoring_cost
from mindlog.adapters.ablation.staging import Plan, begin
from mindlog.adapters.ablation.workers import resume, run
from mindlog.domain.experiments.ablation.traits import scoring

__all__ = [
    "Plan",
    "answers",
    "begin",
    "experiment",
    "experiments",
    "export_answers",
    "leading",
    "plan",
    "read_ratings",
    "rescore",
    "resume",
    "run",
    "scoring",
    "scoring_cost",
]
