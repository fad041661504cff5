"""Moving objects: cues for each cell, a foreground for each window, and tracks."""
