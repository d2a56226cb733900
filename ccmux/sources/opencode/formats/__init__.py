"""How OpenCode's rows, log, arguments and screen read, as of 1.19.5. Nothing here does I/O."""
