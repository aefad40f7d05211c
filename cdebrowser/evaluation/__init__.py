"""Measures how well methods retrieve, on any collection, without touching the user's library."""

from cdebrowser.evaluation.arrays import write_scores, write_vectors
from cdebrowser.evaluation.collection import Collection, open_collection
from cdebrowser.evaluation.descriptors import DescriptorMemory
from cdebrowser.evaluation.reports import Outcome, Report, report_of
from cdebrowser.evaluation.retrieval import Evaluation, evaluate
from cdebrowser.evaluation.robustness import Robustness, measure_robustness
from cdebrowser.evaluation.sweeps import Sweep, make_axis, sweep
from cdebrowser.evaluation.trec import write_trec

__all__ = [
    "Collection",
    "DescriptorMemory",
    "Evaluation",
    "Outcome",
    "Report",
    "Robustness",
    "Sweep",
    "evaluate",
    "make_axis",
    "measure_robustness",
    "open_collection",
    "report_of",
    "sweep",
    "write_scores",
    "write_trec",
    "write_vectors",
]
