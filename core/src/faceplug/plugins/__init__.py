"""How plugins are found, registered and put together."""
