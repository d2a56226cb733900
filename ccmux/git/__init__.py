"""What ccmux asks of git. The monitor never runs it."""
