"""Narrowing the library: filters that compose, and the language that people write them in."""
