"""numba kernels on floats and arrays. Each formula of the models stands here once."""
