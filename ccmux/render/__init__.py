"""Private. Sessions in, text out. Nothing here touches a file, a clock or tmux."""
