"""L-BFGS on several problems at once. SciPy's takes one, and its overhead exceeds these small losses."""

from collections import deque
from collections.abc import Callable

import numpy as np

from wrangler.learners.spans.keys import Reals

_ROUNDS = 40
_MEMORY = 5
_TOLERANCE = 0.02


def _dot(a: Reals, b: Reals) -> Reals:
    dots: Reals = np.einsum("ij,ij->i", a, b)[:, None]
    return dots


def minimise(loss: Callable[[Reals], tuple[Reals, Reals]], start: Reals) -> Reals:
    """Each column is a problem of its own, for which `loss` gives a value and a gradient."""

    def evaluate(points: Reals) -> tuple[Reals, Reals]:
        value, gradient = loss(np.ascontiguousarray(points.T))
        return value[:, None], np.ascontiguousarray(gradient.T)

    points = np.ascontiguousarray(start.T)
    value, gradient = evaluate(points)
    scale = 1 / (1 + np.sqrt(_dot(gradient, gradient)))
    reach = np.ones_like(scale)
    history: deque[tuple[Reals, Reals, Reals]] = deque(maxlen=_MEMORY)
    for _ in range(_ROUNDS):
        moving = _dot(gradient, gradient) > _TOLERANCE * (1 + value / 10)
        if not moving.any():
            break
        step, shares = -gradient, []
        for moved, change, inverse in reversed(history):
            shares.append(inverse * _dot(moved, step))
            step -= shares[-1] * change
        step *= scale
        for moved, change, inverse in history:
            step += (shares.pop() - inverse * _dot(change, step)) * moved
        step *= reach * moving
        new_value, new_gradient = evaluate(points + step)
        # A step that overshoots is not taken, but the curvature that it found is kept.
        better, change = new_value < value, new_gradient - gradient
        curvature = _dot(step, change)
        convex = curvature > 1e-12
        history.append((step, change, convex / np.where(convex, curvature, 1)))
        scale = np.where(convex, curvature / (_dot(change, change) + 1e-24), scale)
        reach = np.where(better, 1, reach / 2)
        points = points + better * step
        value, gradient = np.where(better, new_value, value), gradient + better * change
    return points.T
