"""Private. The checks of `ccmux doctor`. They print no prompt, name, argument or project path."""
