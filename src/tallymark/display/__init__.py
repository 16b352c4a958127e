"""What analyses show their results with: text, numbers, tables, grids and charts. Nothing here computes a metric."""
