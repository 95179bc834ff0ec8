"""What the pages share: the registry, state, events, tasks, payloads, exports and messages."""
