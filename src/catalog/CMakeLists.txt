# The catalog layer.
