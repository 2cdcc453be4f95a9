"""Give each protein its label, and account for the proteins and labels that are left over."""

from collections.abc import Iterable
from typing import NamedTuple

from cellocate.errors import InputError
from cellocate.io.ids import Ids, counted, looks_like_date
from cellocate.io.labels import Label, Labels
from cellocate.io.sequences import from_text
from cellocate.protein import Protein


class Pairing(NamedTuple):
    """The usable proteins that have a class, in the order given."""

    proteins: list[Protein]
    labels: list[Label]
    """One a protein."""
    warnings: tuple[str, ...]
    """What was left out, counted and named, for the user to be told."""


def pair(
    proteins: Iterable[Protein] | None,
    labels: Labels,
    *,
    user: str = "the labelled set",
    noun: str = "label",
) -> Pairing:
    """Match by id, accession or PDB entry. With None, the proteins are the table's own sequences.

    `user` and `noun` word the warnings. Raises InputError if no usable protein has a class.
    """
    if proteins is None:
        if any(label.sequence is None for label in labels.values()):
            raise InputError(
                f"{labels.path} has no 'sequence' column: give it as a FASTA file's labels"
            )
        proteins = (from_text(id, label.sequence or "") for id, label in labels.items())

    ids = Ids(labels)
    found = [(protein, ids.find(protein.id)) for protein in proteins]
    exact = {id for protein, id in found if id == protein.id}
    matched, usable, unlabelled, unusable = set(), [], [], []
    for protein, id in found:
        # With both 1abc_A and 1abc_a among the proteins, case tells them apart.
        anothers = id in exact and id != protein.id and id.casefold() == protein.id.casefold()
        if protein.problem:
            unusable.append(f"{protein.id}, {protein.problem}")
        if id is None or anothers or not labels[id].locations:
            unlabelled.append(protein.id)
            continue
        matched.add(id)
        if not protein.problem:
            usable.append((protein, labels[id]))
    spare = [id for id, label in labels.items() if label.locations and id not in matched]

    left_out = {
        f"proteins with no {noun}": counted(unlabelled) if unlabelled else "",
        "labels with no protein": counted(spare) if spare else "",
        "unusable sequences": f"{len(unusable):,} (first {unusable[0]})" if unusable else "",
    }
    reasons = [f"{what}: {count}" for what, count in left_out.items() if count]
    causes = [*labels.warnings, *_spreadsheet_damage(unlabelled, spare)]
    if not usable:
        nothing = f"{labels.path} has no usable protein with a {noun}"
        raise InputError("; ".join([nothing, *reasons, *causes]))
    warnings = (*(f"{user} leaves out {reason}" for reason in reasons), *causes)
    return Pairing([p for p, _ in usable], [label for _, label in usable], warnings)


def _spreadsheet_damage(unlabelled: list[str], spare: list[str]) -> list[str]:
    ids = Ids(spare)
    changed = [f"{id} to {number}" for id in unlabelled if (number := ids.as_number(id))]
    changed += filter(looks_like_date, spare)
    message = (
        f"ids that a spreadsheet seems to have turned into numbers or dates: {counted(changed)}; "
        "format the column as text and type them again"
    )
    return [message] if changed else []
