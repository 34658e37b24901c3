"""One file for each kind of model that can fill a role."""
