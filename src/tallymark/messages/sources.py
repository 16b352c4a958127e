"""Sentences of the sources layer, as (English, Chinese)."""

MESSAGES: dict[str, tuple[str, str]] = {}
