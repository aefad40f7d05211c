"""The default method. docs/fusion.md defines it."""

from cdebrowser.engine.methods.fusion.method import Fusion

__all__ = ["Fusion"]
