"""Whether two lists of subscripts can be equal, after Goff, Kennedy and Tseng, "Practical Dependence Testing".

A subscript pair is an equation in the trip numbers of the source, i, and of the sink, j. With no loop in it, it is ZIV.
With one it is SIV, and its solutions lie on a line: j - i is fixed if it is strong, i or j if weak-zero, and i + j if
weak-crossing. With more it is MIV, and gets the GCD test. The Delta test intersects the lines of each loop and puts
them into the MIV equations, which may leave those with one loop.
"""

from math import gcd
from typing import Final, final

EARLIER: Final = 1  # The source's trip comes before the sink's.
SAME: Final = 2
LATER: Final = 4

_ANY: Final = 1 << 256


@final
class Equation:
    """The sum over the loops of `source[k] * i_k - sink[k] * j_k` is `constant`, modulo 2**width."""

    def __init__(self, source: list[int], sink: list[int], constant: int, width: int) -> None:
        self.source = source
        self.sink = sink
        self.constant = constant
        self.width = width


@final
class Level:
    """What is known of one loop's i and j: both start at 0, and once `is_line` they are `i + di * t, j + dj * t`."""

    def __init__(self, source_last: int, sink_last: int) -> None:
        self.source_last = source_last
        self.sink_last = sink_last
        self.is_relevant = False  # Whether any subscript uses the loop's counter.
        self.directions = SAME | (EARLIER if sink_last > 0 else 0) | (LATER if source_last > 0 else 0)
        self.is_line = False
        self.i = self.j = self.di = self.dj = self.last_t = 0

    def distance(self) -> int | None:
        """j - i, if it is always the same."""
        if self.directions == SAME:
            return 0
        return self.j - self.i if self.is_line and (self.di == self.dj or self.last_t == 0) else None

    def is_settled(self, a: int, b: int) -> bool:
        """Whether `a * i - b * j` has one value."""
        low, high = self.span(a, b)
        return low == high

    def span(self, a: int, b: int) -> tuple[int, int]:
        """The least and the most of `a * i - b * j`."""
        if not self.is_line:
            from_i, from_j = a * self.source_last, -b * self.sink_last
            return min(from_i, 0) + min(from_j, 0), max(from_i, 0) + max(from_j, 0)
        first, change = a * self.i - b * self.j, (a * self.di - b * self.dj) * self.last_t
        return first + min(change, 0), first + max(change, 0)

    def divisor(self, a: int, b: int) -> int:
        """What divides every difference between values of `a * i - b * j`."""
        return abs(a * self.di - b * self.dj) if self.is_line else gcd(a, b)

    def intersect(self, a: int, b: int, constant: int) -> bool:
        """Keep the pairs with `a * i - b * j == constant`, a multiple of the divisor away. False if there is none."""
        if self.is_line:
            low = high = (constant - a * self.i + b * self.j) // (a * self.di - b * self.dj)
            if not 0 <= low <= self.last_t:
                return False
        else:
            common = gcd(a, b)
            self.di, self.dj = b // common, a // common
            self.i = constant // a if b == 0 else constant // common * pow(self.dj, -1, abs(self.di))
            self.j = 0 if b == 0 else (a * self.i - constant) // b
            low_i, high_i = _steps_within(self.i, self.di, self.source_last)
            low_j, high_j = _steps_within(self.j, self.dj, self.sink_last)
            low, high = max(low_i, low_j), min(high_i, high_j)
            if low > high:
                return False
        self.is_line, self.last_t = True, high - low
        self.i, self.j = self.i + self.di * low, self.j + self.dj * low
        least, most = self.span(-1, -1)
        meets = least <= 0 <= most and (least == most or least % self.divisor(1, 1) == 0)
        self.directions &= (EARLIER if most > 0 else 0) | (SAME if meets else 0) | (LATER if least < 0 else 0)
        return self.directions != 0


def _steps_within(first: int, step: int, last: int) -> tuple[int, int]:
    """The range of t for which `first + step * t` is from 0 to `last`."""
    if step == 0:
        return (-_ANY, _ANY) if 0 <= first <= last else (_ANY, -_ANY)
    if step > 0:
        return -(first // step), (last - first) // step
    return -((last - first) // -step), first // -step


def can_be_equal(equations: list[Equation], levels: list[Level]) -> bool:
    """False proves independence. Otherwise `levels` is left with the directions and distances that may occur."""
    for level in levels:
        if level.source_last < 0 or level.sink_last < 0:
            return False
    pending: list[Equation] = []
    for equation in equations:
        for k in range(len(levels)):
            levels[k].is_relevant |= equation.source[k] != 0 or equation.sink[k] != 0
        # Subscripts wrap. The equation holds over the integers only if one multiple of the modulus is within reach.
        modulus = 1 << equation.width
        low, high = _span(equation, levels)
        least = low + (equation.constant - low) % modulus
        if least > high or equation.constant % gcd(modulus, *equation.source, *equation.sink):
            return False
        if least + modulus > high:
            pending.append(Equation(equation.source, equation.sink, least, equation.width))
    count = -1
    while count != len(pending):
        count, coupled = len(pending), list[Equation]()
        for equation in pending:
            if not _apply(equation, levels, coupled):
                return False
        pending = coupled
        if not all(_narrow_directions(equation, levels) for equation in pending):
            return False
        for level in levels if pending else []:
            if level.directions == SAME and not level.is_settled(1, 1):
                if not _apply(Equation([1], [1], 0, 0), [level], []):
                    return False
                count = -1
    return True


def _span(equation: Equation, levels: list[Level]) -> tuple[int, int]:
    spans = [levels[k].span(equation.source[k], equation.sink[k]) for k in range(len(levels))]
    return sum([span[0] for span in spans]), sum([span[1] for span in spans])


def _apply(equation: Equation, levels: list[Level], coupled: list[Equation]) -> bool:
    """Test one equation against what is known. One that still has several loops joins `coupled`."""
    source, sink = equation.source, equation.sink
    open_levels = [k for k in range(len(levels)) if not levels[k].is_settled(source[k], sink[k])]
    low, high = _span(equation, levels)
    if not low <= equation.constant <= high:
        return False
    if not open_levels:
        return True
    if (equation.constant - low) % gcd(*[levels[k].divisor(source[k], sink[k]) for k in open_levels]):
        return False
    if len(open_levels) > 1:
        coupled.append(equation)
        return True
    k = open_levels[0]
    others = low - levels[k].span(source[k], sink[k])[0]
    return levels[k].intersect(source[k], sink[k], equation.constant - others)


def _narrow_directions(equation: Equation, levels: list[Level]) -> bool:
    """Banerjee's bounds, which tell apart the rows of `a[10 * row + column]`."""
    low, high = _span(equation, levels)
    for k in range(len(levels)):
        level, a, b = levels[k], equation.source[k], equation.sink[k]
        own_low, own_high = level.span(a, b)
        last = max(level.source_last, level.sink_last)
        for direction, corners in (
            (EARLIER, [-b, -b * last, a * (last - 1) - b * last]),
            (SAME, [0, (a - b) * last]),
            (LATER, [a, a * last, a * last - b * (last - 1)]),
        ):
            if not low - own_low + min(corners) <= equation.constant <= high - own_high + max(corners):
                level.directions &= ~direction
        if not level.directions:
            return False
    return True


def misses_for_any_count(a: int, b: int, per_trip: int, constant: int, most_trips: int, width: int) -> bool:
    """SIV with a symbolic bound: whether `a * i - b * j` is never `per_trip * n + constant`, for any i, j < n."""
    ends = [
        end - per_trip * count - constant for count in (1, most_trips) for end in Level(count - 1, count - 1).span(a, b)
    ]
    return max(ends) >> width == (min(ends) - 1) >> width
