"""Hosts translate between one way in and the Python API. They hold no protocol logic."""
