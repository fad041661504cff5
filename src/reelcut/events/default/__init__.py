"""The default method for a sequence of features."""
