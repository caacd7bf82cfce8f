"""Plots of networks and of learning. Only the modules that draw import matplotlib."""
