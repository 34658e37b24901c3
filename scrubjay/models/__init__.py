"""The roles, and the models that fill them. Nothing heavy is imported until a role is used."""
