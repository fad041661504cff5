"""Small drawings of results, on plain arrays, for notebooks, overlays and reports."""
