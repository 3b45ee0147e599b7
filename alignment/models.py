"""Django finds an app's models here. Code imports each from its feature."""

from alignment.gold.models import GoldSet
from alignment.sets.models import AlignmentSet
from alignment.tuning.models import TuningRun

__all__ = ["AlignmentSet", "GoldSet", "TuningRun"]
