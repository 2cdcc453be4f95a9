"""CPUs that all jobs share in turn."""

from collections.abc import Callable, Generator, Iterable
from concurrent.futures import ThreadPoolExecutor

from cellocate.parallel import Item, Result, available_cpus, in_order


class Workers:
    """One line, in which each caller holds only a few places.

    So a newcomer waits for a few items of each other caller, however many those have left.
    """

    def __init__(self, cpus: int | None) -> None:
        cpus = cpus or available_cpus()
        self._pool = ThreadPoolExecutor(cpus)
        self._places = cpus + 1 + cpus // 4  # enough for a lone caller to keep every CPU busy

    def map(
        self, function: Callable[[Item], Result], items: Iterable[Item]
    ) -> Generator[Result, None, None]:
        """Yield the results in order. Closing the generator gives up its places."""
        futures = (self._pool.submit(function, item) for item in items)
        return in_order(futures, lambda: self._places)

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)
