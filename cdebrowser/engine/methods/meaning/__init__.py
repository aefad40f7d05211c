"""Scoring by what pictures show, from a neural network's vectors. `library.meaning` supplies the network."""
