"""Where the optimal policy changes as one parameter varies."""
