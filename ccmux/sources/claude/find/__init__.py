"""Which Claude Code sessions exist, and the process, pane and transcript of each."""
