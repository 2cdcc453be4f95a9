"""Results as pages that open offline: `predictions` for `predict`, `evaluation` for `evaluate`."""

from pathlib import Path

ASSETS = Path(__file__).with_name("assets")
"""`style.css` here is the look that every page shares."""
