"""The standard protocols and corruptions. They are plugins like any other, and use only the public names."""
