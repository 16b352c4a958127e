"""Results that were saved as JSON: opened again, or used as the baseline. This is no analysis of its own."""
