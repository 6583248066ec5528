"""Numbers whose values are known only at run time, and the branches that depend on them."""
