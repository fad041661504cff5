"""Events: describe frames, embed them, merge neighbours, choose the cuts."""
