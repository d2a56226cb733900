"""What `ccmux start` installs in tmux, what the monitor draws there, and how all of it is given back."""
