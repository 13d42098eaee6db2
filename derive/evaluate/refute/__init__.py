"""Finding a counterexample, and making it small."""
