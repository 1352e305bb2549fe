"""What a plugin implements: a base class for each kind of component, with options and slots."""
