"""Kernels for reading sources."""
