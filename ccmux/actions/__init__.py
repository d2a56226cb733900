"""What the commands and the dashboard do on the user's word."""
