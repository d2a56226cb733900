"""Files, processes and the event loop. It knows nothing of sessions or settings."""
