"""The Python side of the SocialRL gym: a client, adapters for TRL and verl, and the language-model learner.

Only the learner and the verl loop import PyTorch. Games, scoring and curricula are in Go.
"""

from .address import GymError, Outage
from .pulling import pull, pull_groups

__all__ = ["GymError", "Outage", "pull", "pull_groups"]
