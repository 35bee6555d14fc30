"""Finds the people in frames that come without tracks."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

import numpy as np

from head_body_pose.features.interface import Features
from head_body_pose.frames import Frame
from head_body_pose.geometry.boxes import square_of
from head_body_pose.geometry.camera import LEVEL_POSE
from head_body_pose.geometry.crops import Patch
from head_body_pose.models.store import PEOPLE, ModelFolder
from head_body_pose.people.appearance import appearance_network, appearances_in
from head_body_pose.people.association import assignment_solver
from head_body_pose.people.detector import PersonDetector, second_opinion
from head_body_pose.people.registry import Registry
from head_body_pose.people.tracker import (
    CREDIBLE,
    MOST_CREDIT,
    add_detections,
    credible_tracks,
    is_detection_due,
)
from head_body_pose.people.view import View
from head_body_pose.settings import Settings
from head_body_pose.tracks import Track

# The head network has met few animals, and gives a pet's face high odds. They are divided by this.
PET_ODDS = 30


class PeopleFinder:
    """Our own detector and tracker. The detector is loaded when it is first needed."""

    def __init__(self, models: ModelFolder, features: Features) -> None:
        self._models, self._features = models, features
        self._detector: PersonDetector | None = None

    def prepare(self) -> PersonDetector:
        """Load now what the first frame would wait for."""
        if self._detector is None:
            self._detector = PersonDetector(self._models.path / PEOPLE, self._models.runtime)
            assignment_solver()
            appearance_network()
        return self._detector

    def find(
        self, frame: Frame, time: float, registry: Registry, settings: Settings
    ) -> list[Track]:
        """The frame's people. Between runs of the detector, their boxes move on."""
        if is_detection_due(registry, time, settings.detect_every):
            self._detect(frame, time, registry, settings)
        return credible_tracks(registry, time, frame.image.shape[1])

    def _detect(self, frame: Frame, time: float, registry: Registry, settings: Settings) -> None:
        search, known = registry.search, [one for one in registry.followed if not one.missed_for]
        in_doubt = any(one.credit < MOST_CREDIT for one in known)
        if windows := search.windows(time, frame.image, known, in_doubt):
            roll = (frame.camera_pose or LEVEL_POSE).roll
            boxes, scores = self.prepare().detect(frame.image, roll, windows)
            if self._models.kind == "network":  # HOG cannot tell a person from a chair
                presence = partial(self._presence, frame, settings.field_of_view)
                credible = [
                    one.expected(time) for one in registry.followed if one.credit > CREDIBLE
                ]
                scores = second_opinion(boxes, scores, np.reshape(credible, (-1, 4)), presence)
            search.found = boxes, scores, appearances_in(frame, boxes)
        add_detections(registry, time, *search.found)
        if any(one.missed_for and one.credit > CREDIBLE for one in known):
            search.lost_someone(time)

    def _presence(self, frame: Frame, field_of_view: float, boxes: np.ndarray) -> np.ndarray:
        view = View.of(replace(frame, tracks=[Track("", box) for box in boxes]), field_of_view)
        presence = self._features.scan(frame.image, view.patches).bodies().presence
        # Of someone right before the camera, only the face may show.
        (filling,) = view.fills_image().nonzero()
        if len(filling):
            squares = Patch.of_square(square_of(boxes[filling]), view.sights.upright[filling])
            face = self._features.heads(frame.image, squares)[0].presence
            presence[filling] = np.maximum(presence[filling], face / (face + PET_ODDS * (1 - face)))
        return presence
