"""Where names come from: zone files and domain lists, taken into the store."""
