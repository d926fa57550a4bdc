# The db layer.
