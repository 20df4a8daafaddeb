"""The totals of one metric over a comparison, kept in constant memory."""

import heapq

from wavemill.model.comparisons import MetricTotals, Mover, Regression
from wavemill.model.policy import HIGHER_IS_BETTER, Policy
from wavemill.model.wording import movement

_MOVERS_SHOWN = 5

Place = tuple[str, str | None, str | None]
"""A shader's name, target and entry point."""


class _Movers:
    def __init__(self) -> None:
        self.count = 0
        self._largest: list[tuple[float, int, Place, int, int]] = []

    def add(self, place: Place, base: int, head: int) -> None:
        self.count += 1
        keep = heapq.heappush if self.count <= _MOVERS_SHOWN else heapq.heappushpop
        keep(self._largest, (abs(head - base) / (base or 1), -self.count, place, base, head))

    def largest(self) -> list[Mover]:
        return [
            Mover(shader=shader, target=target, entry_point=entry_point, base=base, head=head)
            for _, _, (shader, target, entry_point), base, head in sorted(self._largest, reverse=True)
        ]


class Tally:
    def __init__(self, metric: str, phase: str | None, policy: Policy) -> None:
        self._metric = metric
        self._phase = phase
        self._threshold = policy.threshold(metric)
        self._direction = -1 if metric == HIGHER_IS_BETTER else 1
        self._hurt, self._helped = _Movers(), _Movers()
        self._affected_base = self._affected_head = 0
        self._unchanged = 0

    def add(self, place: Place, base: int, head: int) -> None:
        if base == head:
            self._unchanged += base
            return
        self._affected_base += base
        self._affected_head += head
        (self._hurt if (head - base) * self._direction > 0 else self._helped).add(place, base, head)

    def regression(self, place: Place, base: int, head: int) -> Regression | None:
        if self._threshold is None or not self._threshold.is_passed(base, (head - base) * self._direction):
            return None
        return Regression(
            metric=self._metric,
            phase=self._phase,
            shader=place[0],
            target=place[1],
            entry_point=place[2],
            base=base,
            head=head,
            change=movement(self._metric, base, head),
        )

    def totals(self) -> MetricTotals:
        return MetricTotals(
            metric=self._metric,
            phase=self._phase,
            shared_base=self._unchanged + self._affected_base,
            shared_head=self._unchanged + self._affected_head,
            affected_base=self._affected_base,
            affected_head=self._affected_head,
            helped=self._helped.count,
            hurt=self._hurt.count,
            most_hurt=self._hurt.largest(),
            most_helped=self._helped.largest(),
        )
