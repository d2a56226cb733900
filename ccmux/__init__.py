"""ccmux shows what every coding agent is doing, on its tmux pane.

The public interface is the `ccmux` command, its JSON, and the tmux options and formats.
Every module, class and function in this package is private, and may change in any release.
"""

__version__ = "0.2.0"
__all__ = ["__version__"]
