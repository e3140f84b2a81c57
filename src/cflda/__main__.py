"""`python -m cflda`."""

from cflda.cli import main

if __name__ == "__main__":
    main()
