"""Editors. `embedded` carries out the directions that need no judgment."""
