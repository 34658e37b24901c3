"""More than one machine: Ray, the shared archive and Chroma."""
