"""The Python interface. The command, the web page and the agents' tools are thin layers over it."""
