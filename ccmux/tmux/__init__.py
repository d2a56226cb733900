"""Private. Reading from tmux, publishing to it, and giving everything back."""
