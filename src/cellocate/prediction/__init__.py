"""From proteins to rows of results."""

from typing import Any

SHIPPED_MODELS = ("fast", "accurate")

Computed = dict[str, Any]
"""The costly part of a protein's row: plain values and small arrays."""
