"""Benchmarks: accuracy tables and timings beside the peers."""
