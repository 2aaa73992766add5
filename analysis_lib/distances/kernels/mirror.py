"""Copy distances to both sides of a matrix's diagonal."""

from analysis_lib.arrays import Matrix
from analysis_lib.compute.kernels import njit
from analysis_lib.compute.simd import TILE, transpose_tile

_BAND = 64  # rows, which stay in the cache between their two copies


@njit(cache=True, nogil=True)
def mirror(block: Matrix, matrix: Matrix, start: int) -> None:
    """Write the columns from `start` on, above that row, and their image. `_BAND` divides it."""
    size, width = len(matrix), block.shape[1]
    for top in range(0, start, _BAND):
        for row in range(top, top + _BAND):
            line = matrix[row, start:]
            for column in range(width):
                line[column] = block[row, column]
        for column in range(0, width - TILE + 1, TILE):
            for row in range(top, top + _BAND, TILE):
                transpose_tile(block, row * width + column, matrix, (start + column) * size + row)
        for column in range(width - width % TILE, width):
            for row in range(top, top + _BAND):
                matrix[start + column, row] = block[row, column]
