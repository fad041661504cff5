"""Numba kernels behind reelcut: arrays in, arrays out. They trust their input."""
