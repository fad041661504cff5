"""The default regions method: cells, their motion, and merging in a sliding window."""
