"""Inputs for runs, and ways to watch and to break them."""

from tests.tiny import random_protein


def write_fasta(path, count=40):
    """With repeated sequences, repeated ids and unusable records, early and late."""
    records = [(f"p{i % (count - 3)}", random_protein(30 + i % 29, i % 29)) for i in range(count)]
    records[1] = records[-5] = "bad", "MKV*LLAAKKDEEF"
    path.write_text("".join(f">{id} a protein\n{text[:20]}\n{text[20:]}\n" for id, text in records))
    return path


class Watch:
    """Records the ids that a kind of job computes and makes rows of; can raise at a row."""

    def __init__(self, kind, monkeypatch):
        self.reset()
        compute, row = kind.compute, kind.row

        def counted_compute(job, proteins):
            self.computed += [protein.id for protein in proteins]
            return compute(job, proteins)

        def counted_row(job, protein, computed):
            if len(self.rows) == self.stop_at:
                raise self.error
            self.rows.append(protein.id)
            return row(job, protein, computed)

        monkeypatch.setattr(kind, "compute", counted_compute)
        monkeypatch.setattr(kind, "row", counted_row)

    def reset(self, stop_at=None, error=KeyboardInterrupt):
        self.computed, self.rows, self.stop_at, self.error = [], [], stop_at, error
