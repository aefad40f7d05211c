"""What the outcomes of all three experiments have in common, and how to sum one up in words."""

from collections.abc import Sequence
from typing import TypeAlias

from cdebrowser.evaluation.measures import METRICS, Metric
from cdebrowser.evaluation.retrieval import Evaluation
from cdebrowser.evaluation.robustness import ROBUSTNESS_METRICS, Robustness
from cdebrowser.evaluation.sweeps import Sweep
from cdebrowser.library.wording import plural

Outcome: TypeAlias = Evaluation | Robustness | Sweep


def metrics_of(outcome: Outcome) -> Sequence[Metric]:
    """The main one comes first."""
    return ROBUSTNESS_METRICS if isinstance(outcome, Robustness) else METRICS


def run_of(outcome: Outcome) -> Evaluation | Robustness:
    """What holds an outcome's corpus, queries and seed."""
    return outcome.evaluation if isinstance(outcome, Sweep) else outcome


def scope_text(outcome: Outcome) -> str:
    """Such as `1,000 pictures, 10 classes, 50 queries, seed 0`."""
    run = run_of(outcome)
    parts = [plural(len(run.corpus), "picture")]
    if isinstance(run, Evaluation):
        parts.append(plural(len(run.corpus.class_labels), "class", "classes"))
    return ", ".join([*parts, plural(len(run.queries), "query", "queries"), f"seed {run.seed}"])


def remarks(outcome: Outcome) -> list[str]:
    """What the user should know about how the collection was read, apart from its failed files."""
    run = run_of(outcome)
    if isinstance(run, Robustness):
        return []
    notes = list(run.corpus.collection.notes)
    if alone := int((run.corpus.relevant_counts == 0).sum()):
        notes.append(
            f"Pictures with no other in their class ({alone:,}) are among the results, but no queries."
        )
    return notes
