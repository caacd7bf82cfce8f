"""A training run as a film: which moments to show, what the model does at each, and two screens."""
