"""What tools are written with: the interface, and the searches that several of them share."""
