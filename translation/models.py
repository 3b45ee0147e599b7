"""Django finds an app's models here. Code imports each from its feature."""

from translation.outputs.models import Output, SegmentScores
from translation.studies.models import Study, StudyPart
from translation.systems.models import Export, System

__all__ = ["Export", "Output", "SegmentScores", "Study", "StudyPart", "System"]
