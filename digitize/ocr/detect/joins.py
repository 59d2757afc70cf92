from digitize.arrays import Array


def any_between(rules: Array, left: float, top: float, right: float, bottom: float) -> bool:
    """Whether one of these upright rules passes through the box."""
    across = (rules[:, 2] >= left) & (rules[:, 0] <= right)
    return bool((across & (rules[:, 1] < bottom) & (rules[:, 3] > top)).any())
