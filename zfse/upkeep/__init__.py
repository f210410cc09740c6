"""What the user does with a workspace between runs."""
