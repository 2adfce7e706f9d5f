"""Turns pictures, sound and text into tensors, and fetches models from the hub."""
