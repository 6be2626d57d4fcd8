"""The `analysis` part of a study file: what the study sets out to learn."""

from annotations.questions.base import Line, Section


class Analysis(Section):
    baseline: Line = "ground-truth"
