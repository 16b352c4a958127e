"""Sentences of the analysis layer, as (English, Chinese)."""

MESSAGES: dict[str, tuple[str, str]] = {}
