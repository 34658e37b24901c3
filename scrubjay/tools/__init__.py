"""The built-in tools. They take the same route into the graphs as a user's."""
