"""Kernels of the default events method."""
