"""What a command tells its user on standard error: progress, and the records it could not use."""

import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from datetime import timedelta
from time import monotonic

from cellocate.errors import InputError
from cellocate.io.cells import printable
from cellocate.io.tables import Row
from cellocate.protein import Protein

Advance = Callable[[float], None]

LOG_INTERVAL = 30.0
"""Seconds between progress lines in a log."""
EXAMPLES = 3
"""Unusable records that are named."""


def say(message: str) -> None:
    """Print one line on standard error. It may quote a user's file, so nothing in it is obeyed."""
    print(printable(message), file=sys.stderr, flush=True)


def progress(
    description: str, total: float | None = None, *, done: float = 0, quiet: bool = False
) -> AbstractContextManager[Advance]:
    """Show progress, and give a function to call with each amount of work done.

    `total` is in any unit; without it, the count is shown in place of the share and the time left.
    `done` is what an earlier run did.
    A terminal gets a bar that disappears at the end, a log a line now and then.
    """
    if quiet:
        return nullcontext(lambda amount: None)
    if sys.stderr.isatty():
        return _bar(description, total, done)
    return nullcontext(_log(description, total, done))


@contextmanager
def _bar(description: str, total: float | None, done: float) -> Iterator[Advance]:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TimeElapsedColumn, TimeRemainingColumn

    status = (
        ("{task.percentage:.0f}%", TimeRemainingColumn(), "left")
        if total
        else ("{task.completed:,.0f} in", TimeElapsedColumn())
    )
    with Progress(
        "{task.description}",
        BarColumn(),
        *status,
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,  # results go there
        refresh_per_second=4,
        speed_estimate_period=120,
    ) as bar:
        task = bar.add_task(description, total=total, completed=int(done))
        yield lambda amount: bar.advance(task, amount)


def _log(description: str, total: float | None, before: float) -> Advance:
    start = last = monotonic()
    done = before

    def advance(amount: float) -> None:
        nonlocal done, last
        done += amount
        if done > before and (now := monotonic()) - last >= LOG_INTERVAL:
            last = now
            if total:
                left = timedelta(
                    seconds=round((now - start) * max(total - done, 0) / (done - before))
                )
                say(f"{description}: {min(done / total, 1):.0%}, {left} left")
            else:
                say(f"{description}: {done:,.0f} done")

    return advance


class Tally:
    """Counts what rows lack. One is unusable when all its `results` keys are `None` or absent."""

    def __init__(self, results: Iterable[str], *, profiles: bool = False) -> None:
        self._keys, self._profiles = list(results), profiles
        self._total = self._unusable = self._bare = 0
        self._examples: list[str] = []
        self._gaps: Counter[str] = Counter()

    @property
    def is_usable(self) -> bool:
        return self._unusable < self._total

    def add(self, protein: Protein, row: Row) -> None:
        self._total += 1
        self._bare += self._profiles and protein.profile is None and not protein.problem
        empty = [key for key in self._keys if row.get(key) is None]
        if len(empty) == len(self._keys):
            self._unusable += 1
            if self._unusable <= EXAMPLES:
                self._examples.append(f"{row['id']}: {row.get('note')}")
        elif empty:
            self._gaps.update(empty)

    def conclude(self) -> None:
        """Warn, or fail if no row is usable: inside `open_table`, which keeps an earlier output."""
        causes = "; ".join(self._examples) + ("; ..." if self._unusable > EXAMPLES else "")
        if not self._total:
            raise InputError("the input holds no proteins")
        if not self.is_usable:
            raise InputError(f"no record could be used ({causes})")
        of_all = f"of {self._total:,} records"
        if self._bare:
            say(f"warning: {self._bare:,} {of_all} have no profile, so their letters stand in")
        if self._unusable:
            say(f"warning: {self._unusable:,} {of_all} could not be used ({causes})")
        if self._gaps:
            counts = ", ".join(f"{name} ({number:,})" for name, number in self._gaps.items())
            say(f"warning: some records lack a descriptor, and their notes say why: {counts}")
