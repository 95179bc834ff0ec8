"""One module for each agent. Each holds only its update; `..agent` has what they share."""
