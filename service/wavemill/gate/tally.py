"""The totals of one metric over a comparison, kept in constant memory."""

import heapq
from typing import NamedTuple

from wavemill.model.comparisons import MetricTotals, Mover, Regression
from wavemill.model.policy import Threshold
from wavemill.model.wording import movement

_MOVERS_SHOWN = 5


class Place(NamedTuple):
    shader: str
    target: str | None
    entry_point: str | None = None
    pipeline: str | None = None


class _Movers:
    def __init__(self) -> None:
        self.count = 0
        self._largest: list[tuple[float, int, Place, float, float]] = []

    def add(self, place: Place, base: float, head: float) -> None:
        self.count += 1
        keep = heapq.heappush if self.count <= _MOVERS_SHOWN else heapq.heappushpop
        keep(self._largest, (abs(head - base) / (base or 1), -self.count, place, base, head))

    def largest(self) -> list[Mover]:
        ranked = sorted(self._largest, reverse=True)
        return [Mover(**place._asdict(), base=base, head=head) for _, _, place, base, head in ranked]


class Tally:
    def __init__(
        self,
        metric: str,
        threshold: Threshold | None,
        *,
        phase: str | None = None,
        gpu: str | None = None,
        higher_is_better: bool = False,
    ) -> None:
        self.metric = metric
        self._phase = phase
        self._gpu = gpu
        self._threshold = threshold
        self._direction = -1 if higher_is_better else 1
        self._hurt, self._helped = _Movers(), _Movers()
        self._affected_base: float = 0
        self._affected_head: float = 0
        self._unchanged: float = 0

    def add(self, place: Place, base: float, head: float) -> None:
        if base == head:
            self._unchanged += base
            return
        self._affected_base += base
        self._affected_head += head
        (self._hurt if (head - base) * self._direction > 0 else self._helped).add(place, base, head)

    def regression(self, place: Place, base: float, head: float) -> Regression | None:
        if self._threshold is None or not self._threshold.is_passed(base, (head - base) * self._direction):
            return None
        return Regression(
            metric=self.metric,
            phase=self._phase,
            gpu=self._gpu,
            **place._asdict(),
            base=base,
            head=head,
            change=movement(self.metric, base, head),
        )

    def totals(self) -> MetricTotals:
        return MetricTotals(
            metric=self.metric,
            phase=self._phase,
            gpu=self._gpu,
            higher_is_better=self._direction < 0,
            shared_base=self._unchanged + self._affected_base,
            shared_head=self._unchanged + self._affected_head,
            affected_base=self._affected_base,
            affected_head=self._affected_head,
            helped=self._helped.count,
            hurt=self._hurt.count,
            most_hurt=self._hurt.largest(),
            most_helped=self._helped.largest(),
        )
