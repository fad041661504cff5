"""Kernels for the writers."""
