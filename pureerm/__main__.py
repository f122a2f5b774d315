"""`python -m pureerm` is the `pureerm` command."""

from pureerm.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
