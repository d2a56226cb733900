"""Private. What the commands and the dashboard do to a session, on the user's word."""
