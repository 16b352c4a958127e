"""The command: flags and exit codes."""

import sys
import traceback

OK, CHECK_FAILED, BAD_INPUT, FAULT, INTERRUPTED = 0, 1, 2, 3, 130


def main() -> None:
    try:
        from tallymark.cli.flags import run_command

        status = run_command(sys.argv[1:])
    except KeyboardInterrupt:
        status = INTERRUPTED
    except Exception:  # Python's own status for this, 1, would read as a failed check.
        traceback.print_exc()
        status = FAULT
    sys.exit(status)
