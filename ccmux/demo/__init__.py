"""Made-up agents for `ccmux demo`. The tests use their files too."""
