"""Benchmarks, run as `python -m benchmarks.NAME`. Every library gets one thread."""

import os

for variable in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "NUMBA_NUM_THREADS"):
    os.environ[variable] = "1"
