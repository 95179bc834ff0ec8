"""The finite MDP, its Bellman backup, and constructors from tables and arrays."""
