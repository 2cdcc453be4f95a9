"""How fast a warm server answers: alone, beside a long job, and with many clients at once.

python -m benchmarks.web [--model NAME] [--clients N] [--requests N]
"""

import argparse
import json
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import urllib3

import cellocate
from benchmarks.tables import show

EXAMPLES = Path(__file__).parents[1] / "examples" / "proteins.fasta"
COMMAND = (sys.executable, "-m", "cellocate")
LONG_JOB = 20_000  # proteins; it is cancelled once the others are timed

Case = tuple[str, dict]
"""A FASTA record, and the command line's row for it."""


@contextmanager
def serving(model: str) -> Iterator[tuple[str, int]]:
    """The address and the process id of a new server."""
    command = [*COMMAND, "serve", "--port", "0", "--model", model]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            said = []
            for line in server.stderr:
                if line.startswith("Open "):
                    yield line.split()[1], server.pid
                    return
                said.append(line)
            sys.exit("".join(said))
        finally:
            server.terminate()


def timed(url: str, cases: Sequence[Case], clients: int, requests: int) -> dict[str, object]:
    """Each client asks for one protein at a time. An answer is wrong if it is not the row."""

    def ask(case: Case) -> tuple[float, bool]:
        start = time.perf_counter()
        answer = connections.request("POST", f"{url}/api/predict", json={"sequences": case[0]})
        return time.perf_counter() - start, answer.status == 200 and answer.json() == [case[1]]

    start = time.perf_counter()
    with urllib3.PoolManager(maxsize=clients) as connections, ThreadPoolExecutor(clients) as pool:
        seconds, right = zip(*pool.map(ask, islice(cycle(cases), requests)), strict=True)
    return {
        "Requests": requests,
        "Failed or wrong": right.count(False),
        "Median, s": float(np.median(seconds)),
        "Slowest, s": max(seconds),
        "Proteins a second": f"{requests / (time.perf_counter() - start):.1f}",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="fast")
    parser.add_argument("--clients", type=int, default=20)
    parser.add_argument("--requests", type=int, default=110)
    options = parser.parse_args()

    predict = [*COMMAND, "predict", EXAMPLES, "--model", options.model, "--format", "json"]
    rows = [row | {"source": "pasted"} for row in json.loads(subprocess.check_output(predict))]
    records = [f">{p.id} {p.description}\n{p.sequence}\n" for p in cellocate.read(EXAMPLES)]
    cases = list(zip(records, rows, strict=True))
    with serving(options.model) as (url, _):
        timed(url, cases, 1, 1)  # warms it
        results = {
            "One client": timed(url, cases, 1, options.requests),
            f"{options.clients} clients": timed(url, cases, options.clients, options.requests),
        }
        fields = {"sequences": "".join(islice(cycle(records), LONG_JOB))}
        job = urllib3.request("POST", f"{url}/api/jobs", fields=fields).json()["id"]
        results["One client, beside a long job"] = timed(url, cases, 1, options.requests)
        if urllib3.request("GET", f"{url}/api/jobs/{job}").json()["state"] != "running":
            sys.exit("the long job ended too soon: give fewer --requests")
    show("One protein a request", results)
    if any(result["Failed or wrong"] for result in results.values()):
        sys.exit("some answers differ from the command line's")


if __name__ == "__main__":
    main()
