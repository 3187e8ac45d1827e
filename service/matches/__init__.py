"""What a match is, and how it goes from one version to the next. Nothing here does any I/O."""
