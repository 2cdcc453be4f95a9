"""Selection, classifiers, fusion, networks, calibration and the model file."""

# By name, so that a classifier's libraries are imported only when it is used.
CLASSIFIERS = {
    "svm": "classifiers.svm:SVM",
    "forest": "classifiers.forest:Forest",
    "voting-svm": "classifiers.voting_svm:VotingSVM",
    "attention": "classifiers.attention:Attention",
    "network": "classifiers.network:OwnNetwork",
}
FUSIONS = ("concatenate", "vote", "weighted-vote", "multi-kernel")

# With the descriptors, all that a model file may hold. The names are part of its format.
ESTIMATORS = {
    **CLASSIFIERS,
    "multi-kernel": "classifiers.multi_kernel:MultiKernelSVM",
    "stepwise": "selection:Stepwise",
    "localizer": "localizer:Localizer",
}
