"""Kernels of the published events method."""
