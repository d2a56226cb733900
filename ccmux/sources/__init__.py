"""Private. One folder for each program: its processes and files in, Sessions out."""
