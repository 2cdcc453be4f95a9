"""What the ER-resident call adds to the time of a protein with the `fast` model."""

from argparse import ArgumentParser
from dataclasses import replace
from pathlib import Path
from time import process_time
from unittest.mock import patch

import cellocate
from benchmarks.speed import PROTEOME_FILE, stratified
from cellocate.prediction import models
from cellocate.prediction.scoring import Scorer
from cellocate.prediction.shipped import Shipped
from cellocate.protein import Protein

PROTEINS, REPEATS = 40, 20


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help=f"the folder of {PROTEOME_FILE}")
    proteome = cellocate.read(parser.parse_args().data / PROTEOME_FILE)
    sequences = stratified([protein.sequence for protein in proteome], PROTEINS)
    model = models.load("fast")
    scorer, start = Scorer(model), process_time()
    scores = scorer.score_many(sequences)
    heads, rest = process_time() - start, []
    # The encoder's time varies by more than the call costs, so it runs only once.
    with patch.object(Scorer, "score_many", return_value=scores):
        for each in (model, replace(model, residents=None)):
            caller, start = Shipped(each, None, "cpu"), process_time()
            for _ in range(REPEATS):
                caller.compute([Protein("", sequence) for sequence in sequences])
            rest.append((process_time() - start) / REPEATS)
    added = rest[0] - rest[1]
    print(f"{1000 * added / PROTEINS:.2f} ms a protein, or {added / (heads + rest[1]):.2%}")


if __name__ == "__main__":
    main()
