"""One kernel: its parameters, its tuning plan, and the compile of each variant."""
