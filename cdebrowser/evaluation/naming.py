"""Names that tell methods apart when one of them is compared at several settings."""

from collections.abc import Sequence

from cdebrowser.engine.core.contract import Method
from cdebrowser.engine.registry import DEFAULT_METHOD, make_method
from cdebrowser.errors import ParameterError


def keyed(methods: Sequence[Method]) -> dict[str, Method]:
    """The distinct methods by name. Where a name comes twice, changed settings join it: `cde:rings=5`."""
    distinct = list(dict.fromkeys(methods))
    if not distinct:
        raise ParameterError("Choose at least one method.")
    names = [method.name for method in distinct]
    found = {}
    for method in distinct:
        changed = method.setting_texts if names.count(method.name) > 1 else []
        found[f"{method.name}:{','.join(changed)}" if changed else method.name] = method
    return found


def usual_methods() -> list[Method]:
    """What is compared unless the user chooses: the default, each paper's own, and their baseline."""
    return [make_method(name) for name in dict.fromkeys([DEFAULT_METHOD, "cde", "i-cde", "cse", "histogram"])]
