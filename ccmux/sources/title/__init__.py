"""Private. Sessions that are known only by their terminal title: behind ssh, or in a container."""
