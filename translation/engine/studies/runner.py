"""The one way through a study's plan. What differs is the workplace: a folder, or a server's queue."""

from contextlib import AbstractContextManager
from typing import Protocol

from translation.engine.studies.plan import Align, Build, Plan, Sample, Step, Tune


class Workplace(Protocol):
    """Does each kind of step, or queues it. A step comes after all those that it needs."""

    def has(self, step: Step) -> bool:
        """Whether an earlier attempt did this step."""

    def doing(self, step: Step) -> AbstractContextManager[None]:
        """Surrounds each step, also one that it has."""

    def sample(self, step: Sample) -> None: ...

    def tune(self, step: Tune) -> None: ...

    def align(self, step: Align) -> None: ...

    def build(self, step: Build) -> None: ...


def run_plan(plan: Plan, workplace: Workplace) -> None:
    for step in plan.steps:
        with workplace.doing(step):
            if workplace.has(step):
                continue
            match step:
                case Sample():
                    workplace.sample(step)
                case Tune():
                    workplace.tune(step)
                case Align():
                    workplace.align(step)
                case Build():
                    workplace.build(step)
