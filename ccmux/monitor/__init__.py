"""The long-running process beside a tmux server, and how it is started and stopped."""
