"""Private. Thin wrappers of the operating system: files, watches and processes."""
