"""Routes, switch points, backup breakdowns and other analyses of a solved MDP."""
