"""All that reads or changes Blender's data."""
