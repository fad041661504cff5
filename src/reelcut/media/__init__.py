"""All of PyAV: containers, the clock, decoding, encoding and cutting clips."""
