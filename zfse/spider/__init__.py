"""Following links from the user's roots."""
