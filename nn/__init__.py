"""Neurons, layers, networks and their training."""
