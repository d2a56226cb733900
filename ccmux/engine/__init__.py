"""Private. Merging the sources' reports. Nothing here knows any program."""
