"""Each peer is set up on first use, and returns its name and its `Work`."""
