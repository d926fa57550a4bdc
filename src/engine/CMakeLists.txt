# The engine layer.
