"""Two ways to ask about processes. `system/processes.py` chooses one."""
