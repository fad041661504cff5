"""Changes of shot, found on thumbnails. Events and regions both use them."""
