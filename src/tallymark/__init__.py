"""Evaluate a model's predictions."""

__version__ = "0.1.0"
