"""Sorting signals as GFF3 features on their proteins."""

from collections.abc import Iterable
from typing import BinaryIO
from urllib.parse import quote

from cellocate.compartments import SIGNAL_NAMES
from cellocate.errors import InputError
from cellocate.io.tables.base import FLOAT, Columns, Row, Writer, encode

# The closest Sequence Ontology term. The `Name` attribute tells apart signals that share one.
TYPES = {
    "signal_peptide": "signal_peptide",
    "transmembrane": "transmembrane_polypeptide_region",
    "mitochondrial_transit": "mitochondrial_targeting_signal",
    "chloroplast_transit": "transit_peptide",
    "thylakoid_transit": "transit_peptide",
    "nuclear_localization": "nuclear_localization_signal",
    "nuclear_export": "nuclear_export_signal",
    "peroxisomal_targeting": "peptide_localization_signal",
    "gpi_anchor": "cleaved_for_gpi_anchor_region",
    "er_retention": "peptide_localization_signal",
}


class Gff3Writer(Writer):
    def __init__(self, stream: BinaryIO, columns: Columns) -> None:
        if "signal_ranges" not in columns:
            raise InputError("the gff3 format holds sorting signals, and this result has none")
        super().__init__(stream, columns)
        self._put("##gff-version 3\n")

    def write(self, rows: Iterable[Row]) -> None:
        # No ##sequence-region lines: each may appear only once, and ids can repeat.
        for row in rows:
            seqid = quote(encode(row["id"]), safe=":^*$@!+?|").replace("~", "%7E")
            for found in row.get("signal_ranges") or ():
                signal = found["signal"]
                self._put(
                    f"{seqid}\tcellocate\t{TYPES[signal]}\t{found['start']}\t{found['end']}\t"
                    f"{FLOAT % found['score']}\t.\t.\t"
                    f"Name={SIGNAL_NAMES[signal]};signal={signal}\n"
                )
