"""Regions: follow the flow, embed the pixel graph, merge, label every pixel."""
