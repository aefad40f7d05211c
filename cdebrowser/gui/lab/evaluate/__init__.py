"""Both papers' experiments on any collection, without writing code."""
