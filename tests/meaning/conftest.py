from tests.meaning.hub import hub
from tests.meaning.tiny import real_model, tiny_files, tiny_model

__all__ = ["hub", "real_model", "tiny_files", "tiny_model"]
