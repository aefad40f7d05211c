"""Speed and memory, each beside its baseline: `python -m scripts.benchmark --help`."""
