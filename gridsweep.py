"""Makes this checkout importable as `gridsweep`, the name that it has once it is installed."""

from pathlib import Path

__path__ = [str(Path(__file__).parent)]
