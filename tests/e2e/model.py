"""A brute-force model of the store, written without any of the product's code."""

import collections
import csv

FIELDS = ["serial", "time", "device", "event", "currency", "value", "edition", "verdict",
          "transaction", "branch", "operator", "container", "account", "outcome", "amount"]


def describe(row):
    """One sighting as a comparable text, from a row of input or of output."""
    values = {name: "" if row.get(name) is None else str(row[name]) for name in FIELDS}
    values["account"] = values["account"][-4:]
    return "|".join(values.values())


def sightings_by_serial(path):
    model = collections.defaultdict(list)
    with open(path, newline="", encoding="utf-8") as file:
        for row in csv.DictReader(file):
            if row["serial"]:
                model[row["serial"]].append(describe(row))
    return model


def fits(capture, serial):
    return len(capture) == len(serial) and all(c in ("?", s) for c, s in zip(capture, serial))


def differences(one, other):
    return sum(a != b for a, b in zip(one, other)) if len(one) == len(other) else None
