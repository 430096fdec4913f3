"""Running systems on benchmarks, counting their errors, and testing the differences."""
