"""The table of aligners. To add one, write its package and list its entry here."""

from alignment.engine.contract import Method
from alignment.engine.discriminative.entry import DISCRIMINATIVE
from alignment.engine.giza.entry import CHAIN
from alignment.engine.joint.entry import JOINT
from alignment.engine.neural.entry import NEURAL
from workbench.core.errors import InputError
from workbench.core.options import Option

METHODS: dict[str, Method] = {method.name: method for method in (JOINT, NEURAL, DISCRIMINATIVE, *CHAIN)}
DEFAULT_METHOD = JOINT.name
METHOD_OF_UNNAMED_WEIGHTS = DISCRIMINATIVE.name  # the first weights files named none


def method_named(name: object) -> Method:
    if not isinstance(name, str) or name not in METHODS:
        raise InputError(f"The setting method must be one of {', '.join(METHODS)}, not {name!r}.")
    return METHODS[name]


def methods_taking(name: str) -> tuple[str, ...]:
    """The names of the methods that use a setting, or one of the inputs `weights`, `extra` and `model`."""
    return tuple(method.name for method in METHODS.values() if method.takes(name))


def require_taken(method: str, name: str, label: str = "", chooser: str = "the method") -> None:
    """Refuse a setting or an input that the method would ignore.

    `label` is what the user calls it, and `chooser` how they choose a method.
    """
    if method_named(method).takes(name):
        return
    if not (others := methods_taking(name)):
        raise InputError(f"No aligner has a setting {name!r}. The settings are {', '.join(all_options())}.")
    raise InputError(
        f"The method {method} does not use {label or name}. "
        f"Leave it out, or give {chooser} {' or '.join(others)}."
    )


def all_options() -> dict[str, Option]:
    """`method`, and every method's settings. One that several share is described as the first has it."""
    options = {"method": Option(DEFAULT_METHOD, "The aligner", tuple(METHODS), None, None, advanced=False)}
    for method in METHODS.values():
        options |= {name: spec for name, spec in method.options.items() if name not in options}
    return options
