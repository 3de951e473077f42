"""What students may not see: the reference solution, checks and known mistakes of each bundled exercise."""
