"""Hatchling as the build backend of the repository's root, working in python/."""

import os
from pathlib import Path

from hatchling.build import *  # noqa: F403

os.chdir(Path(__file__).parents[1])
