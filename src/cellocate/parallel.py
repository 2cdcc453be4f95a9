"""Run a function over a stream on several CPUs, keeping the stream's order."""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from itertools import chain, islice
from typing import TypeVar

from cellocate.errors import CellocateError, InputError

Item = TypeVar("Item")
Result = TypeVar("Result")

# Items in flight for each CPU: enough that one slow item does not leave the others idle.
LOOK_AHEAD = 4


def available_cpus() -> int:
    """The CPUs that this process may use, given its affinity and its container's quota."""
    from joblib import cpu_count

    return int(cpu_count())


def batched(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    """Lists of `size` items, read as they are asked for; the last may be shorter.

    >>> list(batched("MKT", 2))
    [['M', 'K'], ['T']]
    """
    remaining = iter(items)
    return iter(lambda: list(islice(remaining, size)), [])


def map_ordered(
    function: Callable[[Item], Result],
    items: Iterable[Item],
    *,
    cpus: int | None,
    processes: bool = False,
) -> Generator[Result, None, None]:
    """Yield `function(item)` for each item, in order, reading only a few items ahead.

    `cpus=None` uses every available CPU. Threads suit functions that release the GIL; with
    `processes`, the function, the items and the results are pickled. An error, Ctrl-C or closing
    the generator drops the queued items and waits for those under way, so keep items short.

    >>> list(map_ordered(len, ["MKT", "M", "MK"], cpus=2))
    [3, 1, 2]
    """
    if cpus is not None and cpus < 1:
        raise InputError(f"cpus must be at least 1, not {cpus}")
    items = iter(items)
    first = [] if cpus == 1 else list(islice(items, 2))
    workers = 1 if len(first) < 2 else cpus or available_cpus()
    items = chain(first, items)
    if workers == 1:
        yield from map(function, items)
        return
    with (_process_pool if processes else ThreadPoolExecutor)(workers) as pool:
        futures = (pool.submit(function, item) for item in items)
        yield from in_order(futures, lambda: workers * LOOK_AHEAD)


def in_order(
    futures: Iterator[Future[Result]], places: Callable[[], int]
) -> Generator[Result, None, None]:
    """The results of futures that are made on demand, with at most `places()` under way."""
    pending: deque[Future[Result]] = deque()
    try:
        while True:
            pending.extend(islice(futures, max(places() - len(pending), 0)))
            if not pending:
                return
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()


@contextmanager
def _process_pool(workers: int) -> Iterator[Executor]:
    # Unlike the standard pool, loky neither forks a threaded process nor reruns the user's script.
    from joblib.externals.loky import ProcessPoolExecutor

    one_thread = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")}
    try:
        with ProcessPoolExecutor(
            workers, env=one_thread, initializer=_end_with, initargs=(os.getpid(),)
        ) as pool:
            # Ctrl-C reaches the whole process group, but only the parent should act on it.
            # The first task starts the workers, which keep ignoring it from their first moment.
            with _ignoring_interrupts():
                pool.submit(int)
            yield pool
    except BrokenExecutor as error:
        raise CellocateError("a worker died, perhaps out of memory: try fewer --cpus") from error


def _end_with(parent: int) -> None:
    """A worker whose parent was killed would otherwise wait for ever."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    if os.name == "posix":  # on Windows, a launcher stands between the two
        threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _ignoring_interrupts() -> Iterator[None]:
    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():  # no other may set a handler
            previous = signal.signal(signal.SIGINT, signal.SIG_IGN)
            stack.callback(signal.signal, signal.SIGINT, previous)
        yield
