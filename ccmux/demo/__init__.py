"""Private. `ccmux demo`: made-up sessions for the real monitor to follow."""
