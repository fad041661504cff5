"""Writers that take events."""
