"""One streaming pass from a source to an index, for files and streams alike."""
