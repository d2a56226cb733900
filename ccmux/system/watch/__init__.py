"""Learning that files have changed: by inotify where it works, and by polling elsewhere."""
