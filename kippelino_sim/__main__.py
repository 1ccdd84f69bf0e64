"""Where the `kippelino` command starts. It takes charge of Ctrl-C before it loads anything else."""

import os
import sys


def main() -> None:
    try:
        import signal

        usual = signal.getsignal(signal.SIGINT)
        if usual is signal.default_int_handler:
            # There is nothing to tidy yet, and an import may swallow an exception or wrap it in another.
            signal.signal(signal.SIGINT, lambda *_: os._exit(130))
        from kippelino_sim.cli.main import main as run

        signal.signal(signal.SIGINT, usual)
        run()
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
