"""Kernels that cut a sequence in time."""
