"""A transcript's lines become records, then events, then the state of one agent."""
