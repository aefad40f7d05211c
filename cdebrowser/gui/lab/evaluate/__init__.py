"""The Evaluate view: both papers' experiments on any collection, without writing code."""

from cdebrowser.gui.lab.evaluate.view import EvaluateView

__all__ = ["EvaluateView"]
