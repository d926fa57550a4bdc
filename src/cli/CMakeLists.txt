# The cli layer.
