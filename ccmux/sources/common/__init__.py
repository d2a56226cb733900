"""What the agents' folders share, so that each holds only what is particular to its agent."""
