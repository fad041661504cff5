"""Kernels that compare and describe thumbnails."""
