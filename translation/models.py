"""Django finds an app's models here. Code imports each from its feature."""

from translation.findings.models import Glossary, Linking
from translation.outputs.models import Output, SegmentScores
from translation.studies.models import Study, StudyPart
from translation.systems.models import Export, ProjectSystem

__all__ = ["Export", "Glossary", "Linking", "Output", "ProjectSystem", "SegmentScores", "Study", "StudyPart"]
