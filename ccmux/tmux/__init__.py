"""A client for one tmux server: it runs commands, reads panes and types into them."""
