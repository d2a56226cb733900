"""Reading each session's files as they grow."""
