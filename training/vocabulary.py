"""Make the table of the UniProt locations that belong to each compartment.

    python -m training.vocabulary subcell.txt

The file, plain or gzipped, is UniProt's vocabulary of subcellular locations.
"""

import argparse
import json
import re
from pathlib import Path

from cellocate.io.files import File
from cellocate.io.uniprot import TERMS

ROOTS = {
    "cytoplasm": {"cytoplasm"},
    "nucleus": {"nucleus"},
    "extracellular": {"secreted"},
    "cell_membrane": {"cell membrane"},
    "mitochondrion": {"mitochondrion"},
    "plastid": {"plastid"},
    "endoplasmic_reticulum": {"endoplasmic reticulum"},
    "lysosome_vacuole": {"lysosome", "vacuole"},
    "golgi_apparatus": {"golgi apparatus"},
    "peroxisome": {"peroxisome"},
}


def members(vocabulary: str) -> dict[str, list[str]]:
    """For each compartment, the terms that reach one of its roots by is-a and part-of links."""
    parents = {}
    for entry in vocabulary.lower().split("\n//"):
        if term := re.search(r"^id   (.*)\.$", entry, re.MULTILINE):
            parents[term[1]] = set(re.findall(r"^h[ip]   (.*)\.$", entry, re.MULTILINE))

    def below(terms: set[str]) -> set[str]:
        children = {term for term, above in parents.items() if above & terms}
        return terms if children <= terms else below(terms | children)

    return {compartment: sorted(below(roots)) for compartment, roots in ROOTS.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description="Map UniProt's locations to the compartments.")
    parser.add_argument("vocabulary")
    parser.add_argument("-o", "--output", type=Path, default=TERMS)
    arguments = parser.parse_args()

    with File(arguments.vocabulary).open() as stream:
        text = stream.read().decode()
    (release,) = re.findall(r"^Release: +(\S+)", text, re.MULTILINE)
    credit = f"Derived from subcell.txt, release {release}, by the UniProt Consortium (CC BY 4.0)"
    terms = members(text)
    lines = ",\n".join(f"{json.dumps(name)}: {json.dumps(found)}" for name, found in terms.items())
    arguments.output.write_text(f'{{"credit": {json.dumps(credit)}, "terms": {{\n{lines}\n}}}}\n')
    print(f"{sum(map(len, terms.values()))} terms in {arguments.output}")


if __name__ == "__main__":
    main()
