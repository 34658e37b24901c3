"""Records on disk, and search over them."""
