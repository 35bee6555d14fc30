"""Whether a rig gains if each camera's adaptation takes the other cameras' estimate as a label.

The label joins the walking direction in Chen & Odobez's weak term. It comes from a first pass
without coupling, so no camera hears its own estimate back, and it stays out of the filter over
time. The given tracks' ids say who is who, which is the best case.
"""

from __future__ import annotations

import argparse
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.datasets import DATA, print_table
from benchmarks.rigs import Recording, cameras_of, record, record_rig, rig_lines
from head_body_pose.adaptation.correction import Samples
from head_body_pose.adaptation.stage import adapt
from head_body_pose.orientation.world import Orientation
from head_body_pose.perception import Observed, Perception
from head_body_pose.pipeline import Pipeline
from head_body_pose.rig.directions import fused_angles
from head_body_pose.rig.sightings import BODY
from head_body_pose.settings import Settings
from head_body_pose.world import People


def coupled(settings: Settings, others: list[Recording]) -> Pipeline:
    labels = defaultdict(list)
    for seen in (one for other in others for one in other.sightings):
        for id, angles, sigmas in zip(seen.ids, seen.angles, seen.sigmas):
            labels[seen.stamp, id].append((angles[BODY], sigmas[BODY]))

    class Coupled(Perception):
        def estimate(
            self, observed: Observed | None, settings: Settings, adapted: Samples | None = None
        ) -> tuple[list[Orientation], People]:
            if observed and (evidence := observed.evidence):
                bearings = dict(zip(observed.places.identities, observed.places.body_bearings))
                own = evidence.samples
                yaws, sigmas = own.walk_yaws.copy(), own.walk_sigmas.copy()
                for row, one in enumerate(evidence.identities):
                    bearing = bearings[one]
                    theirs = [(a - bearing, s) for a, s in labels[evidence.time, one.id] if s > 0]
                    if theirs:
                        walk = [(yaws[row], sigmas[row])] * int(np.isfinite(sigmas[row]))
                        yaws[row], sigmas[row] = fused_angles(*np.transpose(theirs + walk))
                labelled = replace(own, walk_yaws=yaws, walk_sigmas=sigmas)
                adapted = adapt(evidence.time, evidence.identities, labelled, self.scene, settings)
                adapted = replace(adapted, walk_yaws=own.walk_yaws, walk_sigmas=own.walk_sigmas)
            return super().estimate(observed, settings, adapted)

    pipeline = Pipeline(settings)
    pipeline.perception = Coupled(pipeline.models)
    return pipeline


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rigs", type=Path, nargs="*", default=[DATA / "test" / "campus"])
    parser.add_argument("--models", default="", help="a folder of models; by default the package's")
    arguments = parser.parse_args()
    settings = Settings(models=arguments.models)
    for rig in arguments.rigs:
        alone = record_rig(rig, settings, tracks=True)
        together = [
            record(folder, coupled(settings, alone[:camera] + alone[camera + 1 :]), True, camera)
            for camera, folder in enumerate(cameras_of(rig))
        ]
        print_table([*rig_lines(rig, alone, "alone"), *rig_lines(rig, together, "coupled")])


if __name__ == "__main__":
    main()
