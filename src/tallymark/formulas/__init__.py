"""Pure arithmetic from a tally to a value or a curve, and the catalogue of metrics."""
