"""A rotation reaches the top of its criterion."""

import numpy as np
import pytest

import analysis_lib as al


@pytest.mark.parametrize(("method", "gamma"), [("varimax", 1), ("quartimax", 0), ("equamax", 1.5)])
def test_no_small_turn_of_two_axes_simplifies_the_loadings(method, gamma):
    random = np.random.default_rng(0)
    loadings = (
        al.pca(random.normal(size=(50, 7)) @ random.random((7, 7)), 3).rotate(method).loadings
    )
    loadings /= np.linalg.norm(loadings, axis=1, keepdims=True)

    def orthomax(plane):
        squares = np.c_[plane.real, plane.imag] ** 2
        return (squares**2).sum() - gamma / 7 * (squares.sum(axis=0) ** 2).sum()

    for first, second in [(0, 1), (0, 2), (1, 2)]:
        plane = loadings[:, first] + 1j * loadings[:, second]
        assert orthomax(plane) > max(orthomax(plane * np.exp(turn)) for turn in (1e-4j, -1e-4j))
