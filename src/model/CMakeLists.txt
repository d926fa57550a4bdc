# The model layer.
