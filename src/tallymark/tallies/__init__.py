"""Small statistics read from the rows in one pass. Each kind has an associative `merge`."""
