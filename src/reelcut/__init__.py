"""Segment video into events and regions, without training, on one CPU core."""
