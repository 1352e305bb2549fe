"""From names to components: the hooks, the installed entries, and the builder that fills slots."""
