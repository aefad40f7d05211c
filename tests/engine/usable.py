"""The methods that work without the model."""

from cdebrowser.engine.registry import METHODS

USABLE = [name for name, method in METHODS.items() if not method().unavailable()]
