#!/usr/bin/env python3
"""Say where each workload's segments run once it has settled, from a trace of its last repeat."""

import argparse
import io
import json
from collections import Counter
from pathlib import Path

from workbench import Session

HERE = Path(__file__).resolve().parent


def traced_events(session: Session) -> list[dict]:
    file = io.StringIO()
    session.write_trace(file)
    return [event for event in json.loads(file.getvalue())["traceEvents"] if event.get("cat") in ("kernel", "transfer")]


def report(name: str, arguments: argparse.Namespace) -> None:
    # What placement learns holds for the whole process, and a trace of seconds of work takes a minute to export.
    for is_traced, repeats, seconds in ((False, 3, arguments.warm), (True, 1, 0)):
        session = Session(device=arguments.device, trace=is_traced, stdout=io.StringIO())
        session.eval(f"addpath('{HERE}'); measure('{name}', {arguments.scale}, {repeats}, {seconds});")
    settled = max((event["args"]["id"] for event in traced_events(session)), default=-1)
    session.eval(f"{name}({arguments.scale});")
    events = [event for event in traced_events(session) if event["args"]["id"] > settled]
    kernels = Counter(event["args"]["device"] for event in events if event["cat"] == "kernel")
    moved = sum(event["args"]["bytes_moved"] for event in events)
    print(f"{name:20}", *(f"{count} on {device}," for device, count in kernels.most_common()), f"{moved} bytes moved")
    for event in events[: arguments.show]:
        details, times = event["args"], event["args"]["times"]
        print(
            f"  line {details['line']} {details['device']} at {times['issued'] - events[0]['ts']:.0f} us",
            f"for {times['finished'] - times['started']:.0f} us, {event['name'][:40]}: {details['reason']}",
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="+", help="workloads")
    parser.add_argument("--scale", default="1")
    parser.add_argument("--device", default="auto")
    parser.add_argument("--warm", default="3", help="seconds to run before the repeat that counts")
    parser.add_argument("--show", type=int, default=0, metavar="N", help="list the first N segments")
    arguments = parser.parse_args()
    for name in arguments.names:
        report(name, arguments)


if __name__ == "__main__":
    main()
