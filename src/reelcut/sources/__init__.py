"""Video, photos, arrays and tables behind one interface."""
