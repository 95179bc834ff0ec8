"""The textbook's dynamic programming algorithms, as generators of frames."""
