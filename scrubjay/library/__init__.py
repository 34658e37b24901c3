"""Many videos: finding, fetching, indexing, searching and forgetting them."""
