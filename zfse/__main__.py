"""Where the `zfse` command starts."""

import sys


def main() -> None:
    try:
        from zfse.cli import main as cli

        cli.main()
    except KeyboardInterrupt:  # so early that nothing has begun
        sys.exit(130)


if __name__ == "__main__":
    main()
