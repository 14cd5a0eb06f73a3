"""How slow work says where it is, and learns that it should pause or stop."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from threading import Event
from time import monotonic
from typing import TypeVar

T = TypeVar("T")

REPORT_SECONDS = 0.1
MOST_POINTS = 400


@dataclass
class Curve:
    measure: str  # up the side, such as "loss"
    along: str  # such as "epoch"
    series: dict[str, list[tuple[float, float]]] = field(default_factory=dict)


@dataclass
class Progress:
    stage: str = "Starting"
    share: float | None = None  # of this stage, if that is known
    curves: list[Curve] = field(default_factory=list)
    samples: list[str] = field(default_factory=list)


class Watch:
    """The work calls it often. Another thread, or a signal handler, may pause or stop it."""

    def __init__(self, report: Callable[[Progress], None] = lambda progress: None) -> None:
        self.progress, self._report = Progress(), report
        self.was_cut_short = False
        self._running, self._is_stopping = Event(), False
        self._running.set()
        self._reported = self._paused = 0.0
        self._allowed: tuple[float, float] | None = None  # from when, and for how long

    def clock(self) -> float:
        """Seconds that stand still during a pause."""
        return monotonic() - self._paused

    def allow(self, minutes: float | None) -> None:
        """`steps` ends once this time has passed."""
        self._allowed = None if minutes is None else (self.clock(), 60 * minutes)

    def time_used(self) -> float:
        """The share of the allowed time that has passed, or 0 if there is no limit."""
        return (self.clock() - self._allowed[0]) / self._allowed[1] if self._allowed else 0.0

    def stage(self, name: str, share: float | None = None) -> None:
        self.progress.stage, self._reported = name, 0.0
        self.advance(share)

    def advance(self, share: float | None) -> None:
        """Cheap enough for every batch. This is where a pause waits."""
        self.progress.share = share
        if (now := monotonic()) - self._reported >= REPORT_SECONDS or not self._running.is_set():
            self._reported = now
            self._report(self.progress)
        if not self._running.is_set():
            self._running.wait()
            self._paused += monotonic() - now

    def each(self, items: Sequence[T], stage: str) -> Iterator[T]:
        """A loop that has to finish."""
        self.stage(stage)
        for done, item in enumerate(items):
            self.advance(done / len(items))
            yield item

    def steps(self, count: int, stage: str = "Training") -> Iterator[int]:
        """A loop from 0 that ends early, after at least one step, when the learner stops it or its time is up."""
        self.stage(stage)
        for step in range(count):
            used = self.time_used()
            self.advance(min(max(step / count, used), 1.0))
            if step and (self._is_stopping or used >= 1):
                self.was_cut_short = True
                return
            yield step

    def plot(self, measure: str, along: str, at: float, values: Mapping[str, float]) -> None:
        """Add a point to each named series of a curve, as in plot("loss", "epoch", 2, {"training": 0.4})."""
        curves = self.progress.curves
        if not any(curve.measure == measure for curve in curves):
            curves.append(Curve(measure, along))
        series = next(curve.series for curve in curves if curve.measure == measure)
        for name, value in values.items():
            points = series.setdefault(name, [])
            # The last point is always the latest. It stays only if it is far enough on from the one before.
            if len(points) > 2 and (points[-1][0] - points[-2][0]) * MOST_POINTS < 2 * (at - points[0][0]):
                points.pop()
            if len(points) >= MOST_POINTS:
                gaps = [after[0] - before[0] for before, after in zip(points, points[2:], strict=False)]
                del points[gaps.index(min(gaps)) + 1]
            points.append((float(at), float(value)))

    def show(self, samples: Sequence[str]) -> None:
        """What the model says so far, in place of the last samples."""
        self.progress.samples = list(samples)

    def pause(self) -> None:
        self._running.clear()

    def resume(self) -> None:
        self._running.set()

    def stop(self) -> None:
        self._is_stopping = True
        self.resume()
