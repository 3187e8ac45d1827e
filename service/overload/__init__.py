"""What keeps one caller's work from holding up the others. `cardtable bench abuse` measures how well."""
