"""The full-screen view of `ccmux top`."""
