"""Runs a throwaway local HBase in the foreground: python -m harness cluster."""

import argparse
import contextlib
import signal
import sys

from harness import Cluster, HarnessError


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m harness", description=__doc__)
    parser.add_argument("command", choices=["cluster"])
    parser.add_argument("--minutes", type=int, default=240, help="when it ends by itself (240)")
    minutes = parser.parse_args().minutes

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    print("Starting HBase...", file=sys.stderr)
    with contextlib.suppress(KeyboardInterrupt), Cluster(lifetime=minutes * 60) as cluster:
        facts = {"conf": cluster.conf_dir, **cluster.addresses, "log": cluster.log}
        print("\n".join(f"{name:10} {value}" for name, value in facts.items()), flush=True)
        print(f"Ctrl-C, or {minutes} minutes, ends it and removes its data.", file=sys.stderr)
        cluster.wait()


if __name__ == "__main__":
    try:
        main()
    except HarnessError as error:
        sys.exit(str(error))
