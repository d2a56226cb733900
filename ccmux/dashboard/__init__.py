"""The dashboard. `board.py` and what it imports hold the state and lay it out; `app.py` has the terminal."""
