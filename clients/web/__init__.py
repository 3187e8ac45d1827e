"""The web table. This package only carries its files, in static/, for the server to find."""
