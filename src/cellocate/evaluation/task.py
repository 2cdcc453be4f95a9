"""What `train` and `evaluate` are asked to do, and the unfitted model that follows from it."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from cellocate.compartments import COMPARTMENTS
from cellocate.descriptors import descriptor_class
from cellocate.descriptors.base import Descriptor
from cellocate.descriptors.extraction import check_profiles_are_read, split_names
from cellocate.descriptors.memo import remembering
from cellocate.descriptors.settings import apply_settings, configure, parse_settings, require
from cellocate.descriptors.table import Table
from cellocate.errors import InputError
from cellocate.evaluation import presets
from cellocate.io.cache import cache_folder
from cellocate.io.files import PathLike
from cellocate.io.labels import LOCATION_HEADINGS
from cellocate.learning.localizer import Localizer
from cellocate.learning.staged_search import Space
from cellocate.learning.workbench import MULTI_KERNEL, make_classifier, multi_kernel_like
from cellocate.protein import Protein

FOR_SEQUENCES = ("embedding",)
FOR_STRUCTURES = ("environments", "surface", "gauss")
"""The default descriptors; the second kind is added if at least half the proteins have one."""

Advance = Callable[[float], None]


def _silent(description: str, total: float | None) -> AbstractContextManager[Advance]:
    return nullcontext(lambda amount: None)


@dataclass(frozen=True, kw_only=True)
class Task:
    """The options that the two commands share, under the same names."""

    labels: PathLike
    label_column: str | None = None
    experimental: bool = False
    single_label: bool = False
    chain: str | None = None
    structures: PathLike | None = None
    profiles: PathLike | None = None
    blast_db: PathLike | None = None
    tables: Sequence[PathLike] = ()
    structure_tables: Sequence[PathLike] = ()
    cull: bool = False
    identity: float = 0.3
    group_column: str | None = None
    descriptors: str | Sequence[str] = ()
    classifier: str | None = None
    fusion: str | None = None
    select: str | Sequence[str] | None = None
    settings: Sequence[str] = ()
    preset: str | None = None
    search: str | None = None
    seed: int = 0
    cpus: int | None = None
    device: str = "cpu"
    weights: Path | None = None
    cache: bool = True
    warn: Callable[[str], None] = warnings.warn
    progress: Callable[[str, float | None], AbstractContextManager[Advance]] = _silent
    """Given a stage's name and total, gives a function to call with each amount done."""

    def __post_init__(self) -> None:
        require("--identity, a share,", self.identity, float, 0.1, 1)
        require("--seed", self.seed, int, 0, 2**31 - 1)

    def read_tables(self, fold_column: str | None = None) -> dict[str, Descriptor]:
        """The tables by name, without any column that the labels, folds or groups are read from."""
        named = [self.label_column, self.group_column, fold_column]
        ignored = [*LOCATION_HEADINGS, *filter(None, named)]
        tables: dict[str, Descriptor] = {}
        for kind, paths in {"sequence": self.tables, "structure": self.structure_tables}.items():
            for path in paths:
                has_flags = not self.label_column and _same_file(path, self.labels)
                ignore = [*ignored, *(COMPARTMENTS if has_flags else ())]
                table = Table.from_file(path, evidence=kind, ignore=ignore)
                if tables.setdefault(table.name, table) is not table:
                    raise InputError(f"two tables are named {table.name}: rename one")
                for warning in table.warnings:
                    self.warn(warning)
        return tables

    def localizer(
        self, tables: dict[str, Descriptor], proteins: Sequence[Protein] | None = None
    ) -> Localizer:
        """The model to fit. Raises InputError for options that do not go together.

        The default descriptors depend on the proteins; without them, all are taken, as a check.
        """
        preset = presets.preset(self.preset) if self.preset else presets.Preset((), "svm")
        if self.search and not self.preset:
            preset = presets.Preset(("pseaac",), "voting-svm")
        kind = self.classifier or preset.classifier
        if kind == MULTI_KERNEL:
            raise InputError(f"{kind} is a way to fuse: give --fusion {kind}")
        names = split_names(self.descriptors) if self.descriptors else preset.descriptors
        if not (names or tables or kind == "attention"):
            names = _defaults(kind, proteins)
        if "table" in names:
            raise InputError("a table is not computed: name its file with --table")
        if twice := [name for name in names if name in tables]:
            raise InputError(f"a table and a descriptor are both named {twice[0]}: rename the file")
        descriptors = {name: descriptor_class(name)() for name in names}
        if self.profiles or self.blast_db:
            check_profiles_are_read(descriptors)
        classifiers = {kind: make_classifier(kind, self.seed)}
        parts = descriptors | classifiers
        for part in descriptors.values():
            part.set_params(**dict.fromkeys(part.get_params().keys() & {"seed"}, self.seed))
        inherited = {x: v for x, v in parse_settings(preset.settings).items() if x in parts}
        own, space = parse_settings(self.settings), None
        if self.search:  # it chooses what a preset would fix, from any values that are set
            given = own.get("pseaac", {})
            inherited, space = {}, {x: given.pop(x) for x in Space._fields if x in given}
            Space.of(space)
        apply_settings(inherited, parts)
        if kind == "svm":  # the multi-kernel SVM starts from the plain one's settings
            apply_settings({"svm": own.get("svm", {})}, parts)
            parts[MULTI_KERNEL] = classifiers[MULTI_KERNEL] = multi_kernel_like(classifiers[kind])
        apply_settings(own, parts)
        configure(parts, device=self.device, weights=self.weights)
        descriptors |= tables
        localizer = Localizer(
            descriptors,
            classifiers[kind],
            self.fusion,
            select=self._selected(descriptors),
            kernels=classifiers.get(MULTI_KERNEL),
            search=self.search,
            space=space,
            seed=self.seed,
            cpus=self.cpus,
        )
        localizer.plan()
        return localizer

    @contextmanager
    def remembering(self) -> Iterator[Path]:
        """Keep descriptors for later runs or, without `cache`, only for the folds of this one."""
        place = nullcontext(str(cache_folder())) if self.cache else TemporaryDirectory()
        with place as folder, remembering(Path(folder)):
            yield Path(folder)

    def _selected(self, descriptors: dict[str, Descriptor]) -> list[str] | None:
        if self.select is None:
            return None
        spelt = {name.lower(): name for name in descriptors}
        names = split_names(self.select or "none")
        return [] if names == ["none"] else [spelt.get(name, name) for name in names]


def _defaults(classifier: str, proteins: Sequence[Protein] | None) -> tuple[str, ...]:
    if classifier == "network":
        return ("graph",)
    if classifier == "voting-svm":
        return ("pseaac",)
    if proteins is None or 2 * sum(p.backbone is not None for p in proteins) >= len(proteins):
        return FOR_SEQUENCES + FOR_STRUCTURES
    return FOR_SEQUENCES


def _same_file(first: PathLike, second: PathLike) -> bool:
    return Path(first).resolve() == Path(second).resolve()
