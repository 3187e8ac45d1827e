"""The measures of `cardtable bench`. docs/speed.md has their methods."""
