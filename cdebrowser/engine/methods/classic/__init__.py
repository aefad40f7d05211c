"""The earlier methods that the two papers compare themselves with."""
