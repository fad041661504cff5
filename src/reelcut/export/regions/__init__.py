"""Writers that take a stream of labelled frames."""
