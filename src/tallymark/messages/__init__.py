"""The message catalogue: every sentence that a result shows, in English and Chinese."""

from tallymark.messages.phrase import LANGUAGES, Phrase, say, translate

__all__ = ["LANGUAGES", "Phrase", "say", "translate"]
