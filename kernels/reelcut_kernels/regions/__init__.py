"""Kernels that label pixels."""
