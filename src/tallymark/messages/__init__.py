"""Sentences, errors and warnings, in English and Chinese."""
