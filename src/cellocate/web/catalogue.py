"""The models that clients may choose by name. Each is loaded once and stays loaded."""

from collections.abc import Iterable
from pathlib import Path
from threading import Lock

from cellocate.errors import InputError
from cellocate.parallel import available_cpus
from cellocate.prediction import SHIPPED_MODELS
from cellocate.prediction.predictor import Predictor


class Catalogue:
    """`models` come first and are loaded now; other shipped models, when first asked for."""

    def __init__(
        self, models: Iterable[str], weights: Path | None = None, cpus: int | None = None
    ) -> None:
        # Most requests are one protein, which would leave every CPU but one idle.
        self._weights, self._threads = weights, min(cpus or available_cpus(), 2)
        self._sources: dict[str, str] = {}
        named = [self._add(model) for model in models]
        for model in SHIPPED_MODELS:
            self._add(model)
        self._locks = {name: Lock() for name in self._sources}
        self._loaded: dict[str, Predictor] = {}
        for name in named:
            self.load(name)

    @property
    def names(self) -> list[str]:
        """The default first."""
        return list(self._sources)

    def choose(self, name: str | None) -> str:
        """The name, checked; the default for none."""
        if name and name not in self._sources:
            raise InputError(f"no model {name[:60]!r}: choose from {', '.join(self.names)}")
        return name or self.names[0]

    def load(self, name: str) -> Predictor:
        with self._locks[name]:
            if name not in self._loaded:
                self._loaded[name] = Predictor(
                    self._sources[name], weights=self._weights, threads=self._threads
                )
            return self._loaded[name]

    def _add(self, model: str) -> str:
        source = model.lower() if model.lower() in SHIPPED_MODELS else model
        name = Path(source).name
        if self._sources.setdefault(name, source) != source:
            raise InputError(f"two models are named {name}: rename {self._sources[name]}")
        return name
