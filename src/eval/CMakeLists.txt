# The eval layer.
