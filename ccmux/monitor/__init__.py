"""Private. The engine, which turns files and processes into Sessions, and the loops that run it."""
