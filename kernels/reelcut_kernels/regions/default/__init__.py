"""Kernels of the default regions method."""
