"""The sidebar: a pane in each window that has been in view. It only sleeps, and the monitor draws on it."""
