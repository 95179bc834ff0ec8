"""The parts of a payload, built from settings and results."""
