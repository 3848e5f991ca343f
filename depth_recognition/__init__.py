"""Who made which gesture, from a depth camera alone."""

from pkgutil import extend_path

# Lets the messages that colcon generates be found when this folder comes first on the path.
__path__ = extend_path(__path__, __name__)
