"""A fixed policy: linear solvers, graph analysis and absorption."""
