"""Where sessions come from: one folder for each agent, the ssh hosts, and terminal titles."""
