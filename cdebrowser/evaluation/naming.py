"""Names that tell methods apart when one of them is compared at several settings."""

from collections.abc import Sequence

from cdebrowser.engine.contract import Method
from cdebrowser.engine.parameters import Value
from cdebrowser.engine.registry import DEFAULT_METHOD, make_method
from cdebrowser.errors import ParameterError


def value_text(value: Value) -> str:
    return f"{value:.12g}" if isinstance(value, float) else str(value).lower()


def changed_settings(method: Method) -> list[str]:
    """`name=value` for each parameter that is not at its default."""
    return [f"{name}={value_text(value)}" for name, value in method.changed_settings.items()]


def title_of(method: Method) -> str:
    """For people: `CDE (rings=5)`."""
    changed = changed_settings(method)
    return f"{method.label} ({', '.join(changed)})" if changed else method.label


def keyed(methods: Sequence[Method]) -> dict[str, Method]:
    """The distinct methods by name. Where a name comes twice, changed settings join it: `cde:rings=5`."""
    distinct = list(dict.fromkeys(methods))
    if not distinct:
        raise ParameterError("Choose at least one method.")
    names = [method.name for method in distinct]
    found = {}
    for method in distinct:
        changed = changed_settings(method) if names.count(method.name) > 1 else []
        found[f"{method.name}:{','.join(changed)}" if changed else method.name] = method
    return found


def usual_methods() -> list[Method]:
    """What is compared unless the user chooses: the default, each paper's own, and their baseline."""
    return [make_method(name) for name in dict.fromkeys([DEFAULT_METHOD, "cde", "i-cde", "cse", "histogram"])]
