"""Which residues lie where in a fold: buried or exposed, in helix or strand, beside what.

Compartments differ in what a protein's surface meets: lipid, nucleic acid, or an oxidizing space
where cysteines pair. All is measured on Cα atoms, so that any structure file will do.
This is apart from the descriptor so that `predict` need not load scikit-learn.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cellocate import scans
from cellocate.backbone import Backbone
from cellocate.descriptors.algorithms.vectors import Floats
from cellocate.descriptors.structure.surroundings import Surroundings
from cellocate.errors import UnsuitableError
from cellocate.protein import AMINO_ACIDS

MIN_RESIDUES = 10
GROUPS = ("AG", "C", "DE", "FWY", "H", "ILMV", "KR", "NQ", "P", "ST")
PATCHES = {"basic": "KR", "acidic": "DE", "aliphatic": "ILMV", "aromatic": "FWY"}
LEVELS = ("mean", "spread", "peak")
SUMMARIES = (
    *("length", "radius", "elongation", "flatness", "exposure", "charge", "dipole"),
    *("disulfides", "zinc_sites", "glycosylation_sites", "membrane_belt", "amphipathy"),
    *("longest_helix", "parallel", "antiparallel", "contact_order"),
)

_LOCAL = 4  # residues apart, as in a turn of a helix
_BILAYER = 26  # Å


def _members(*groups: str) -> Floats:
    """Shape (21, groups): whether each residue code is in each group."""
    return np.array([[letter in group for group in groups] for letter in AMINO_ACIDS + "X"], float)


_TYPES, _GROUPS, _PATCHES = _members(*AMINO_ACIDS), _members(*GROUPS), _members(*PATCHES.values())


def measure(backbone: Backbone) -> Floats:
    codes = scans.residue_codes(backbone.residues)
    if (codes == scans.UNKNOWN).all():
        raise UnsuitableError("needs a residue of known type")
    around = Surroundings(backbone)
    settings = np.column_stack((around.exposure, 1 - around.exposure, around.states))
    patches = around.nearby(_PATCHES[codes] * around.exposure[:, None])
    summaries = {**_shape(around), **_chemistry(around, codes), **_topology(around)}
    # Square roots even out the spread of rare and common things.
    return np.concatenate(
        (
            np.sqrt(settings.T @ _TYPES[codes] / len(codes)).ravel(),
            np.sqrt(_contacts(around, _GROUPS[codes])),
            np.sqrt([patches.mean(0), patches.std(0), patches.max(0)]).ravel(),
            around.states.mean(0),
            [summaries[name] for name in SUMMARIES],
        )
    )


def _contacts(around: Surroundings, groups: Floats) -> Floats:
    """Contacts a residue between each pair of groups: near in the sequence, then far."""
    touching = around.contact > 0
    i, j, contact = around.i[touching], around.j[touching], around.contact[touching]
    counts = [
        (groups[i].T * (contact * chosen)) @ groups[j]
        for chosen in (j - i <= _LOCAL, j - i > _LOCAL)
    ]
    upper = np.triu_indices(len(GROUPS))
    return np.asarray(np.concatenate([(x + x.T)[upper] for x in counts]) / len(groups))


def _shape(around: Surroundings) -> dict[str, Any]:
    n = len(around.ca)
    short, middle, long = np.sqrt(np.linalg.eigvalsh(np.cov(around.ca.T)) + 1)
    return {
        "length": np.log(n),
        "radius": np.log(np.linalg.norm((short, middle, long)) / n**0.38),
        "elongation": np.log(long / middle),
        "flatness": np.log(middle / short),
        "exposure": around.exposure.mean(),
    }


def _chemistry(around: Surroundings, codes: NDArray[np.intp]) -> dict[str, Any]:
    n, i, j = len(codes), around.i, around.j
    cysteine, histidine, asparagine = (codes == AMINO_ACIDS.index(letter) for letter in "CHN")
    ligand = cysteine | histidine
    partners = around.total(around.contact * (ligand[i] & ligand[j] & (cysteine[i] | cysteine[j])))
    bonds = around.total(around.bond * (cysteine[i] & cysteine[j] & (j - i > 3)))
    sequons = asparagine[:-2] & np.isin(codes[2:], scans.residue_codes("ST"))
    charge, hydropathy = scans.CHARGE[codes], scans.HYDROPATHY[codes] / 10
    moment = np.linalg.norm(around.nearby(around.outward * hydropathy[:, None]), axis=1)
    return {
        "charge": charge.sum() / np.sqrt(n),
        "dipole": np.sqrt(np.linalg.norm((charge - charge.mean()) @ around.ca) / n + 1),
        "disulfides": np.log1p(100 * np.minimum(bonds, 1).sum() / n),
        "zinc_sites": np.log1p(100 * np.clip(partners - 1, 0, 1).sum() / n),
        "glycosylation_sites": np.log1p(100 * (sequons @ around.exposure[:-2]) / n),
        "membrane_belt": _belt(around, hydropathy),
        "amphipathy": moment.mean(),
    }


def _belt(around: Surroundings, hydropathy: Floats) -> float:
    """The most exposed hydropathy in a slab as thick as a bilayer, across the helices' axis."""
    along = around.direction * (around.states[:, :1] + 0.01)
    depth = around.ca @ np.linalg.eigh(along.T @ along)[1][:, -1]
    order = np.argsort(depth)
    depth, gain = depth[order], (hydropathy * around.exposure)[order]
    totals = np.concatenate(([0], gain.cumsum()))
    first, last = np.searchsorted(depth, (depth - _BILAYER / 2, depth + _BILAYER / 2))
    return float(np.arcsinh((totals[last] - totals[first]).max() / 10))


def _topology(around: Surroundings) -> dict[str, Any]:
    n, i, j = len(around.ca), around.i, around.j
    helix, strand, _ = around.states.T
    paired = around.contact * strand[i] * strand[j] * (j - i > _LOCAL)
    alignment = np.einsum("ij,ij->i", around.direction[i], around.direction[j])
    return {
        "longest_helix": np.log1p(np.diff(np.flatnonzero(np.r_[0, helix, 0] < 0.5)).max() - 1),
        "parallel": np.sqrt(paired @ np.clip(alignment, 0, 1) / n),
        "antiparallel": np.sqrt(paired @ np.clip(-alignment, 0, 1) / n),
        "contact_order": np.log1p(around.contact @ (j - i) / (around.contact.sum() + 1)),
    }
