"""The parts of `strategies` and `testing` that need no Hypothesis."""
