"""Search by words and by meaning: the engine's scoring, joined with the model."""

from cdebrowser.engine.registry import register_method
from cdebrowser.library.meaning.heat_maps import followable_words, has_heat_maps
from cdebrowser.library.meaning.method import Meaning
from cdebrowser.library.meaning.service import MeaningService
from cdebrowser.library.meaning.words import WordsQuery

__all__ = ["Meaning", "MeaningService", "WordsQuery", "followable_words", "has_heat_maps"]

register_method(Meaning, featured=True)
