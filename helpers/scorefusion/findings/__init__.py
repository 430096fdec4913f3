"""What the experiments show: the papers' claims, the ladder and the coverage study."""
