"""Runs a throwaway local HBase: `cluster` in the foreground, `demo` for one import and one scan."""

import argparse
import contextlib
import os
import signal
import subprocess
import sys

from harness import Cluster, HarnessError
from harness.jvm import ROOT
from harness.program import PROGRAM

DEMO = [
    "import examples/people.csv --table demo:people --create --regions 3 --verify",
    "splits --table demo:people",
    "scan --table demo:people --limit 2 --format shell",
]


def serve(cluster: Cluster, minutes: int) -> None:
    facts = {"conf": cluster.conf_dir, **cluster.addresses, "log": cluster.log}
    print("\n".join(f"{name:10} {value}" for name, value in facts.items()), flush=True)
    print(f"Ctrl-C, or {minutes} minutes, ends it and removes its data.", file=sys.stderr)
    cluster.wait()


def demonstrate(cluster: Cluster) -> None:
    # Whatever cluster the caller's environment names must stay out of this.
    environment = os.environ | {
        "HBASE_CONF_DIR": str(cluster.conf_dir),
        "HADOOP_CONF_DIR": str(cluster.conf_dir),
        "HADOOP_USER_NAME": cluster.add_user("demo").user,
    }
    for words in DEMO:
        print(f"\n$ hbulk {words}", flush=True)
        if subprocess.call([PROGRAM, *words.split()], cwd=ROOT, env=environment):
            raise HarnessError("The demo has failed.")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m harness", description=__doc__)
    parser.add_argument("command", choices=["cluster", "demo"])
    parser.add_argument("--minutes", type=int, default=240, help="when it ends by itself (240)")
    args = parser.parse_args()
    if args.command == "demo" and not PROGRAM.exists():
        raise HarnessError(f"There is no {PROGRAM}; ./dev build makes it.")

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    print("Starting HBase...", file=sys.stderr)
    with contextlib.suppress(KeyboardInterrupt), Cluster(lifetime=args.minutes * 60) as cluster:
        if args.command == "demo":
            demonstrate(cluster)
        else:
            serve(cluster, args.minutes)


if __name__ == "__main__":
    try:
        main()
    except HarnessError as error:
        sys.exit(str(error))
