"""The levels of video and photos: scenes, shots, and what happens within long shots."""
