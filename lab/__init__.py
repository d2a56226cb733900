"""The real agents, against a scripted model, with no network. See README.md."""
