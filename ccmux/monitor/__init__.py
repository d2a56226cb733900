"""Private. The engine beside a tmux server: in the long-running monitor, and as a feed for commands."""
