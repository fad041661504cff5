"""Kernels of the published regions method."""
