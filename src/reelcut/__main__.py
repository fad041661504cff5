"""`python -m reelcut` is the `reelcut` command."""

from reelcut.cli.main import main

if __name__ == "__main__":
    main()
