"""A host file's dispatches with their runs."""

from shaderlint.analysis.launches import launches_in
from shaderlint.analysis.runs import launched_at


def dispatches_in(db, path):
    return [launched_at(db, path, n) for n in range(len(launches_in(db, path).launches))]
