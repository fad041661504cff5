"""Kernels of the method that finds moving objects."""
