"""The figures and tables of both papers, on the user's pictures."""
