"""`python -m cardtable.tools.cli` is the `cardtable` command."""

from cardtable.tools.cli.main import main

if __name__ == "__main__":
    raise SystemExit(main())
