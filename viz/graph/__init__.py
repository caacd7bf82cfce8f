"""One scene under every picture of a graph: fold it, make cards of it, lay it out, paint it."""
