"""Private. `ccmux top`, the Textual dashboard. The monitor never imports it."""
