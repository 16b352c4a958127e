"""Pure arithmetic from a tally to a value or a curve."""
