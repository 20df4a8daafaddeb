import sys

from wavec.cli import main

if __name__ == "__main__":
    sys.exit(main())
