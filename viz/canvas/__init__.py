"""Shapes on a page, and their SVG, PDF, PNG and GIF. Nothing here knows about graphs."""
