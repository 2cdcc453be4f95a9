"""The ten compartments and nine sorting signals that the shipped models know."""

# Our name, then DeepLoc 2's, in the order of the output columns.
COMPARTMENTS = {
    "cytoplasm": "Cytoplasm",
    "nucleus": "Nucleus",
    "extracellular": "Extracellular",
    "cell_membrane": "Cell membrane",
    "mitochondrion": "Mitochondrion",
    "plastid": "Plastid",
    "endoplasmic_reticulum": "Endoplasmic reticulum",
    "lysosome_vacuole": "Lysosome/Vacuole",
    "golgi_apparatus": "Golgi apparatus",
    "peroxisome": "Peroxisome",
}

SIGNALS = {
    "signal_peptide": "Signal peptide",
    "transmembrane": "Transmembrane domain",
    "mitochondrial_transit": "Mitochondrial transit peptide",
    "chloroplast_transit": "Chloroplast transit peptide",
    "thylakoid_transit": "Thylakoid luminal transit peptide",
    "nuclear_localization": "Nuclear localization signal",
    "nuclear_export": "Nuclear export signal",
    "peroxisomal_targeting": "Peroxisomal targeting signal",
    "gpi_anchor": "GPI-anchor",
}

ER_RETENTION = "er_retention"
"""A motif such as KDEL, which is listed only where it counted towards calling an ER resident."""
SIGNAL_NAMES = {**SIGNALS, ER_RETENTION: "ER retention motif"}

# What a shipped model scores, in the order of its outputs.
CLASSES = (*COMPARTMENTS, "membrane", *SIGNALS)
LOCATIONS = slice(len(COMPARTMENTS))
