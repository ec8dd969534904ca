"""Many runs over a grid of values, and how sure their means are."""
