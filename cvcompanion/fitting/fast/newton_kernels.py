"""Compiled loops for `NewtonSolver`: proximal Newton steps on a working set of columns.

Columns are stored as rows. The solver sees a copy that holds only the training rows.
"""

import numpy as np
from numpy.typing import NDArray

from cvcompanion.fitting.fast.compiled import inner, kernel

SMALLEST_PIVOT = 1e-8
LAST_STEP = 1e-3  # in log odds; Newton's method then leaves an error near its square
SAFE_STEP = 1.5  # a step that moves no log odds further than this lowers the objective
MOST_NEWTON_STEPS = 30
MOST_SUPPORT_GUESSES = 40
TIE = 1e-8  # an unused column this near to entering makes the optimum ambiguous
SCREEN = 0.9  # columns predicted to be this near to entering join the working set
CROWDED = 16  # with more active columns, an exact solve costs more than a check
ROUGH_SWEEPS = 4
ROWS_AT_ONCE = 512

# Rows of the scratch arrays that hold one value for each row, and for each working column.
TARGET, WEIGHT, LINEAR, RESIDUAL, CURVATURE, MOVE = range(6)
COEFFICIENT, L1, L2, DIAGONAL, STEP, BEFORE = range(6)


@inner
def _dot(a: NDArray, j: int, b: NDArray, k: int) -> float:
    total = 0.0
    for i in range(a.shape[1]):
        total += a[j, i] * b[k, i]
    return total


@inner
def _combine(work: NDArray, size: int, amounts: NDArray, out: NDArray) -> None:
    for i in range(len(out)):
        out[i] = 0.0
    for j in range(size):
        amount = amounts[j]
        if amount != 0:
            for i in range(len(out)):
                out[i] += amount * work[j, i]


@inner
def _exp(x: float) -> float:
    """exp on [-40, 40] to 13 digits, in a form that vectorises, as the library's does not."""
    t = (40.0 if x > 40 else -40.0 if x < -40 else x) / 256
    value = 1 / 720 + t * (1 / 5040 + t * (1 / 40320 + t * (1 / 362880 + t / 3628800)))
    value = 1 + t * (1 + t * (1 / 2 + t * (1 / 6 + t * (1 / 24 + t * (1 / 120 + t * value)))))
    for _ in range(8):
        value *= value
    return value


@inner
def _hessian(work: NDArray, support: NDArray, size: int, rows: NDArray, out: NDArray) -> None:
    """The lower triangle, in tiles of two by four so that each load serves several sums."""
    last = size - 1
    for a in range(size + 1):
        for b in range(min(a + 4, out.shape[1])):
            out[a, b] = 0.0
    for start in range(0, work.shape[1], ROWS_AT_ONCE):
        first = np.uint64(start)
        stop = np.uint64(min(start + ROWS_AT_ONCE, work.shape[1]))
        for a in range(0, size, 2):
            u, v = support[a], support[min(a + 1, last)]
            for b in range(0, a + 1, 4):
                c0, c1 = support[b], support[min(b + 1, last)]
                c2, c3 = support[min(b + 2, last)], support[min(b + 3, last)]
                u0 = u1 = u2 = u3 = v0 = v1 = v2 = v3 = 0.0
                for i in range(first, stop):
                    x, y = work[u, i] * rows[CURVATURE, i], work[v, i] * rows[CURVATURE, i]
                    u0, v0 = u0 + x * work[c0, i], v0 + y * work[c0, i]
                    u1, v1 = u1 + x * work[c1, i], v1 + y * work[c1, i]
                    u2, v2 = u2 + x * work[c2, i], v2 + y * work[c2, i]
                    u3, v3 = u3 + x * work[c3, i], v3 + y * work[c3, i]
                for c, upper, lower in ((0, u0, v0), (1, u1, v1), (2, u2, v2), (3, u3, v3)):
                    out[a, b + c] += upper
                    out[a + 1, b + c] += lower


@inner
def _cholesky_solve(a: NDArray, size: int) -> bool:
    """Solve in place; row ``size`` holds the right side, and then the solution."""
    for j in range(size):
        pivot = a[j, j]
        for k in range(j):
            pivot -= a[j, k] * a[j, k]
        if not pivot > SMALLEST_PIVOT * a[j, j]:
            return False
        a[j, j] = reciprocal = 1 / np.sqrt(pivot)
        for i in range(j + 1, size + 1, 2):
            below = min(i + 1, size)
            first, second = a[i, j], a[below, j]
            for k in range(j):
                first -= a[i, k] * a[j, k]
                second -= a[below, k] * a[j, k]
            a[i, j], a[below, j] = first * reciprocal, second * reciprocal
    for j in range(size - 1, -1, -1):
        a[size, j] = value = a[size, j] * a[j, j]
        for k in range(j):
            a[size, k] -= value * a[j, k]
    return True


@inner
def _shift(work: NDArray, j: int, change: float, rows: NDArray) -> None:
    for i in range(work.shape[1]):
        rows[RESIDUAL, i] -= change * rows[CURVATURE, i] * work[j, i]


@inner
def _sweep(work: NDArray, size: int, rows: NDArray, terms: NDArray) -> bool:
    """One pass of coordinate descent; True if a coefficient entered, left or changed sign."""
    changed = False
    for j in range(size):
        old, slope = terms[COEFFICIENT, j], _dot(work, j, rows, RESIDUAL)
        if old == 0 and abs(slope) <= terms[L1, j]:
            continue
        if terms[DIAGONAL, j] < 0:
            total = 0.0
            for i in range(work.shape[1]):
                total += rows[CURVATURE, i] * work[j, i] * work[j, i]
            terms[DIAGONAL, j] = total
        pull = slope + terms[DIAGONAL, j] * old
        excess = abs(pull) - terms[L1, j]
        reciprocal = 1 / (terms[DIAGONAL, j] + terms[L2, j])
        new = np.copysign(excess, pull) * reciprocal if excess > 0 else 0.0
        changed |= terms[L1, j] > 0 and old * new <= 0
        terms[COEFFICIENT, j] = new
        _shift(work, j, new - old, rows)
    return changed


@inner
def _minimise_quadratic(
    work: NDArray,
    size: int,
    rows: NDArray,
    terms: NDArray,
    support: NDArray,
    system: NDArray,
    sparse: bool,
    n_sweeps: int,
) -> bool:
    """Coordinate descent guesses the nonzero coefficients, and a linear solve makes them exact."""
    for guess in range(MOST_SUPPORT_GUESSES if sparse else 1):
        settled = 0
        for _ in range(n_sweeps if sparse else 0):
            settled = 0 if _sweep(work, size, rows, terms) else settled + 1
            if settled > 1 + 2 * guess:
                break
        n_sweeps = 8 + 8 * guess
        count = 0
        for j in range(size):
            if terms[COEFFICIENT, j] != 0 or terms[L1, j] == 0:
                support[count] = j
                count += 1
        _hessian(work, support, count, rows, system)
        for a in range(count):
            j = support[a]
            value = terms[COEFFICIENT, j]
            system[a, a] += terms[L2, j]
            penalty = terms[L2, j] * value + np.copysign(terms[L1, j], value)
            system[count, a] = _dot(work, j, rows, RESIDUAL) - penalty
        if not _cholesky_solve(system, count):
            if settled > 10:
                return False
            continue
        # Stop where the first coefficient reaches zero.
        length, blocker = 1.0, -1
        for a in range(count):
            value, step = terms[COEFFICIENT, support[a]], system[count, a]
            if terms[L1, support[a]] > 0 and value * (value + length * step) <= 0:
                length, blocker = -value / step, a
        for a in range(count):
            j = support[a]
            change = -terms[COEFFICIENT, j] if a == blocker else length * system[count, a]
            terms[COEFFICIENT, j] += change
            if sparse:
                _shift(work, j, change, rows)
        optimal = blocker < 0
        for j in range(size):
            if optimal and terms[COEFFICIENT, j] == 0 and terms[L1, j] > 0:
                optimal = abs(_dot(work, j, rows, RESIDUAL)) <= terms[L1, j] * (1 + TIE / 2)
        if optimal:
            return True
    return False


@inner
def _objective(
    sign: NDArray, weight: NDArray, size: int, rows: NDArray, terms: NDArray, length: float
) -> float:
    total = 0.0
    for i in range(len(sign)):
        margin = sign[i] * (rows[LINEAR, i] + length * rows[MOVE, i])
        total += weight[i] * (max(-margin, 0.0) + np.log1p(np.exp(-abs(margin))))
    for j in range(size):
        value = terms[BEFORE, j] + length * terms[STEP, j]
        total += terms[L1, j] * abs(value) + terms[L2, j] * value * value / 2
    return total


@inner
def _minimise(
    work: NDArray,
    size: int,
    rows: NDArray,
    terms: NDArray,
    support: NDArray,
    system: NDArray,
    sparse: bool,
    logistic: bool,
    rough: bool,
) -> bool:
    """Fit the working set. If it is sparse, the residual is left in ``rows``."""
    target, weight, n_rows = rows[TARGET], rows[WEIGHT], work.shape[1]
    _combine(work, size, terms[COEFFICIENT], rows[LINEAR])
    for iteration in range(MOST_NEWTON_STEPS):
        if logistic:
            for i in range(n_rows):
                wrong = 1 / (1 + _exp(target[i] * rows[LINEAR, i]))
                rows[RESIDUAL, i] = weight[i] * target[i] * wrong
                rows[CURVATURE, i] = weight[i] * wrong * (1 - wrong + 1e-12)
        else:
            for i in range(n_rows):
                rows[RESIDUAL, i] = weight[i] * (target[i] - rows[LINEAR, i])
                rows[CURVATURE, i] = weight[i]
        for j in range(size):
            terms[BEFORE, j] = terms[COEFFICIENT, j]
            terms[DIAGONAL, j] = -1.0  # not yet computed
        if rough:
            for _ in range(ROUGH_SWEEPS):
                _sweep(work, size, rows, terms)
        elif not _minimise_quadratic(
            work, size, rows, terms, support, system, sparse, 0 if iteration else 12
        ):
            return False
        if not logistic:
            return True
        for j in range(size):
            terms[STEP, j] = terms[COEFFICIENT, j] - terms[BEFORE, j]
        _combine(work, size, terms[STEP], rows[MOVE])
        n_moving = n_far = 0
        for i in range(n_rows):
            n_moving += not abs(rows[MOVE, i]) < LAST_STEP
            n_far += abs(rows[MOVE, i]) > SAFE_STEP
        length = 1.0
        if n_far:
            before = _objective(target, weight, size, rows, terms, 0.0)
            while length > 1e-6 and _objective(target, weight, size, rows, terms, length) > before:
                length /= 2
            for j in range(size if length < 1 else 0):
                terms[COEFFICIENT, j] = terms[BEFORE, j] + length * terms[STEP, j]
        for i in range(n_rows):
            rows[LINEAR, i] += length * rows[MOVE, i]
        if rough or not n_moving:
            return True
    return False  # separable classes have no optimum, and the steps never shrink


@inner
def _block_moments(columns: NDArray, blocks: NDArray, out: NDArray) -> None:
    """Add each block's sums, then its sums of squares, into (blocks, 2 * columns)."""
    width, n_rows = columns.shape
    for j in range(width):
        for i in range(n_rows):
            out[blocks[i], j] += columns[j, i]
            out[blocks[i], width + j] += columns[j, i] * columns[j, i]


@inner
def _training_first(copies: NDArray, blocks: NDArray, order: NDArray) -> int:
    """List the training rows in ``order``, and count them."""
    count = 0
    for i in range(len(blocks)):
        order[count] = i
        count += copies[blocks[i]] > 0
    return count


@inner
def _standardise(columns: NDArray, train: NDArray, count: float, moments: NDArray) -> bool:
    """Turn sums into means and reciprocal deviations; False if rounding makes that unsafe."""
    width = len(columns)
    mean, factor = moments[:width], moments[width:]
    for j in range(width):
        centre, square = mean[j] / count, factor[j] / count
        variance = square - centre * centre
        mean[j], factor[j] = centre, 1 / np.sqrt(variance) if variance > 1e-6 * square else 0.0
    mean[0], factor[0] = 0.0, 1.0
    for j in range(width):
        if factor[j] == 0:
            for i in range(len(train)):
                if columns[j, train[i]] != columns[j, train[0]]:
                    return False
    return True


@kernel
def solve_round(
    columns: NDArray,
    target: NDArray,
    weights: NDArray,
    blocks: NDArray,
    copies: NDArray,
    tester: NDArray,
    parents: NDArray,
    start: NDArray,
    per_fit: NDArray,
    moments: NDArray,
    penalties: tuple[float, float, float],
    options: tuple[bool, bool],
    capacity: int,
    out: NDArray,
) -> tuple[NDArray, NDArray, NDArray]:
    """Solve a round's fits and write their held-out predictors to ``out``.

    ``per_fit`` has each fit's number of training rows, the factor on its penalties, and its two
    class weights. ``moments`` has its column means and then reciprocal deviations, or one row for
    all fits; it is filled in here if ``scaled``.

    Returns which fits were solved, their coefficients, and their gradients as a share of the
    L1 penalty.
    """
    l1, l2, intercept_share = penalties
    logistic, scaled = options
    sparse = l1 > 0
    (width, n_rows), (n_fits, n_blocks) = columns.shape, copies.shape
    has_intercept = _dot(columns, 0, columns, 0) > 0

    if scaled:
        by_block = np.zeros((n_blocks, 2 * width))
        _block_moments(columns, blocks, by_block)
        np.dot(copies, by_block, moments)
    coefficients, gradients = np.empty((n_fits, width)), np.empty((n_fits, width))
    linear, residuals = np.zeros((n_fits, n_rows)), np.empty((n_fits if sparse else 1, n_rows))
    work_space, row_space = np.empty(capacity * n_rows), np.empty(6 * n_rows)
    order = np.empty(n_rows, np.uint64)
    terms, system = np.empty((6, capacity)), np.empty((capacity + 2, capacity + 4))
    chosen, support = np.empty(width, np.int64), np.empty(capacity, np.int64)
    products = np.empty((n_fits if sparse else 0, width))
    solved, waiting = np.zeros(n_fits, np.bool_), np.empty(n_fits, np.int64)
    counts, strength, threshold = per_fit[0], per_fit[1], np.empty(n_fits)

    n_active = 0
    for j in range(width):
        n_active += start[0, j] != 0
    is_crowded = sparse and n_active > CROWDED
    n_orphans = 0
    while n_orphans < n_fits and parents[n_orphans, 0] < 0:
        n_orphans += 1
    for first, stop in ((0, n_orphans), (n_orphans, n_fits)):
        for f in range(first, stop):
            waiting[f - first], threshold[f] = f, SCREEN
            i, j = parents[f, 0], parents[f, 1]
            if i >= 0 and solved[i] and solved[j]:
                _extrapolate(coefficients, gradients, start, f, i, j, sparse)
            else:
                for j in range(width):
                    coefficients[f, j], gradients[f, j] = start[0, j], start[1, j]
        n_waiting, n_passes = stop - first, 0
        while n_waiting and n_passes < 100:
            # A crowded fit's first pass only looks for columns that the working set lacks.
            n_fitted, rough = 0, is_crowded and not n_passes
            for position in range(n_waiting):
                f = waiting[position]
                n_train = _training_first(copies[f], blocks, order)
                work = work_space[: capacity * n_train].reshape(capacity, n_train)
                rows = row_space[: 6 * n_train].reshape(6, n_train)
                own, count, balance, total = moments[f % len(moments)], counts[f], 0.0, 0.0
                for i in range(n_train):
                    row = order[i]
                    weight = (
                        copies[f, blocks[row]] * weights[row] * per_fit[2 + (target[row] > 0), f]
                    )
                    rows[TARGET, i], rows[WEIGHT, i] = target[row], weight
                    balance, total = balance + weight * target[row], total + weight
                if logistic and not abs(balance) < total * (1 - 1e-12):
                    continue  # one class only
                if (
                    scaled
                    and not n_passes
                    and not _standardise(columns, order[:n_train], count, own)
                ):
                    continue
                size = _choose(
                    coefficients[f], gradients[f], own, threshold[f], sparse, has_intercept, chosen
                )
                if size > capacity:
                    continue
                for a in range(size):
                    j = chosen[a]
                    mean, factor = own[j], own[width + j]
                    for i in range(n_train):
                        work[a, i] = (columns[j, order[i]] - mean) * factor
                    share = strength[f] * (1.0 if j else intercept_share)
                    terms[COEFFICIENT, a] = coefficients[f, j]
                    terms[L1, a], terms[L2, a] = l1 * share, l2 * share
                if not _minimise(work, size, rows, terms, support, system, sparse, logistic, rough):
                    continue
                for i in range(n_rows):
                    linear[f, i] = residuals[n_fitted * sparse, i] = 0.0
                for i in range(n_train if sparse else 0):
                    residuals[n_fitted, order[i]] = rows[RESIDUAL, i]
                for a in range(size):
                    j, value = chosen[a], terms[COEFFICIENT, a]
                    coefficients[f, j] = value
                    mean, slope = own[j], value * own[width + j]
                    for i in range(n_rows if value != 0 and not rough else 0):
                        linear[f, i] += (columns[j, i] - mean) * slope
                solved[f] = not sparse
                waiting[n_fitted] = f
                n_fitted += 1
            n_waiting, n_passes = 0, n_passes + 1
            if not sparse or not n_fitted:
                break
            # One matrix product checks every column of every fit.
            np.dot(residuals[:n_fitted], columns.T, products[:n_fitted])
            for position in range(n_fitted):
                f = waiting[position]
                pull = _strongest_pull(
                    products[position], residuals[position], moments[f % len(moments)],
                    l1 * strength[f], coefficients[f], gradients[f],
                )  # fmt: skip
                if rough or pull > 1 + TIE:
                    waiting[n_waiting], threshold[f] = f, max(0.95, 0.6 * pull)
                    n_waiting += 1
                else:
                    solved[f] = pull < 1 - TIE or l2 > 0

    for i in range(n_rows):
        for slot in range(tester.shape[1]):
            value = linear[tester[blocks[i], slot], i]
            # Balanced classes can tie exactly, and rounding must not break the tie.
            out[i, slot] = 0.0 if logistic and abs(value) < 1e-10 else value
    return solved, coefficients, gradients


@inner
def _extrapolate(
    coefficients: NDArray, gradients: NDArray, start: NDArray, f: int, i: int, j: int, sparse: bool
) -> None:
    """Leaving out two blocks moves the fit by about the sum of leaving out each."""
    for c in range(start.shape[1]):
        both = coefficients[i, c] + coefficients[j, c]
        guess = both - start[0, c]
        coefficients[f, c] = 0.0 if sparse and guess * both <= 0 else guess
    for c in range(start.shape[1] if sparse else 0):
        gradients[f, c] = gradients[i, c] + gradients[j, c] - start[1, c]


@inner
def _choose(
    coefficients: NDArray,
    gradient: NDArray,
    moments: NDArray,
    threshold: float,
    sparse: bool,
    has_intercept: bool,
    chosen: NDArray,
) -> int:
    """List the working set. A column that is constant in training stays at zero."""
    width, size = len(coefficients), int(has_intercept)
    chosen[0] = 0
    for k in range(width - 1):
        j = k + 1
        if (not sparse) | (coefficients[j] != 0) | (abs(gradient[j]) >= threshold):
            if moments[width + j] == 0:
                coefficients[j] = 0.0
            else:
                chosen[size] = j
                size += 1
    return size


@inner
def _strongest_pull(
    products: NDArray,
    residuals: NDArray,
    moments: NDArray,
    l1: float,
    coefficients: NDArray,
    gradient: NDArray,
) -> float:
    """Fill in the gradient, and return its largest size among unused columns if near 1."""
    width, total = len(products), 0.0
    for i in range(len(residuals)):
        total += residuals[i]
    mean, factor, n_near = moments[:width], moments[width:], 0
    for j in range(width):
        gradient[j] = (products[j] - mean[j] * total) * factor[j] / l1
        n_near += (coefficients[j] == 0) & (abs(gradient[j]) >= 1 - TIE)
    strongest = 0.0
    for j in range(width if n_near else 0):
        if coefficients[j] == 0:
            strongest = max(strongest, abs(gradient[j]))
    return strongest
