"""The operations that only arrays have: shapes, indexing, reductions and products.

The functions here take plain arrays as well as nodes, so that rules can be written with them.
"""
