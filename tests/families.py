"""Random sequences and their homologues."""

import random

from cellocate.protein import AMINO_ACIDS


def protein(seed, length=300, letters=AMINO_ACIDS):
    return "".join(random.Random(seed).choices(letters, k=length))


def mutate(sequence, identity, seed=0):
    rng = random.Random(seed)
    letters = list(sequence)
    for at in rng.sample(range(len(letters)), round(len(letters) * (1 - identity))):
        letters[at] = rng.choice(AMINO_ACIDS.replace(letters[at], ""))
    return "".join(letters)
