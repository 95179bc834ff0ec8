"""Learning from experience: the agents, the sampler, and the training loop."""
