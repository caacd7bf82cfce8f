"""Backpropagation told frame by frame, and its page, slides and worksheet."""
