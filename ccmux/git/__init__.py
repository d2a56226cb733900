"""Private. What ccmux asks of git. The monitor never gets here."""
