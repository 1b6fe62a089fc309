"""The SocialRL gym from Python: playing and reading episodes, adapters for TRL and verl, and the language-model learner.

Only the learner and the verl loop import PyTorch. Games, scoring and curricula are in Go.
"""

from .address import GymError, Outage
from .api import Episodes, branch, evaluate, load, run, score, tournament
from .pulling import pull, pull_groups

__all__ = ["Episodes", "GymError", "Outage", "branch", "evaluate", "load", "pull", "pull_groups", "run", "score", "tournament"]
