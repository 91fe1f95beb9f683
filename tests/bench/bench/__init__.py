"""Loads the release server over HTTP and prints its figures beside those of its peers."""
