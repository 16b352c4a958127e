"""Sentences of the views layer, as (English, Chinese)."""

MESSAGES: dict[str, tuple[str, str]] = {}
