"""Time and memory of re-identification."""

import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import psutil

from benchmarks.speed.inputs import Inputs
from depth_recognition.bodies.crops import Body, bodies_in
from depth_recognition.bodies.tracker import BodyTracker
from depth_recognition.identity.evidence import JOINTS, Evidence, from_source, gaussian
from depth_recognition.identity.gallery.registry import GallerySettings, Registry
from depth_recognition.identity.gallery.store import Gallery, Visit
from depth_recognition.identity.matching import Matcher
from depth_recognition.identity.model import RECORDED, IdentityModel
from depth_recognition.identity.reidentifier import IdentitySettings, Reidentifier
from depth_recognition.recordings.opening import labelled_recordings, open_recording
from depth_recognition.training.identification import Example, refined
from depth_recognition.training.probes import ProbeReader


def timed(title: str, work: Callable[[Any], object], items: Sequence) -> None:
    work(items[0])
    times = []
    for item in items:
        start = time.process_time()
        work(item)
        times.append(1000 * (time.process_time() - start))
    print(f"{title}: mean {np.mean(times):.2f} ms, 99th percentile {np.percentile(times, 99):.2f}")


def passing_strangers(bodies: list[Body], registry: Registry) -> None:
    """Each is the same real person, stretched and dented so as to be someone else."""
    stage, stamp = Reidentifier(registry, IdentitySettings(unknown_after=0.3)), 0.0
    rng, ids = np.random.default_rng(0), set()
    for stranger in range(1, 1001):
        across, down = rng.uniform(0.75, 1.3, 2)
        dents = rng.normal(0, 6, (40, 40))
        for body in bodies[:4]:
            assert body.crop
            camera, stamp = body.crop.intrinsics, stamp + 0.125
            crop = replace(
                body.crop, intrinsics=replace(camera, fx=camera.fx / across, fy=camera.fy / down)
            )
            dented = crop.depth + cv2.resize(dents, crop.depth.shape[::-1]) * (crop.depth > 0)
            crop = replace(crop, depth=dented.astype(np.uint16))
            joints = body.skeleton.joints * (across, down, 1)
            seen = Body(replace(body.skeleton, track_id=stranger, joints=joints), crop)
            ids |= {one.stranger_id for one in stage.update(stamp, [seen])[1]}
        stage.finish()
        if stranger % 250 == 0:
            memory = psutil.Process().memory_info().rss / 1e6
            print(f"after {stranger} strangers, with {len(ids) - 1} ids: {memory:.1f} MB")


def gallery_changes(model: IdentityModel, seen: Evidence, people: int = 1000) -> None:
    """Each change holds up the node's frames. Everyone has an enrolment and four learned visits."""
    rng = np.random.default_rng(0)

    def visit(who: int) -> Evidence:
        own = np.random.default_rng(who)
        return {
            cue: gaussian(own.normal(0, 1, sure.shape) + rng.normal(0, 0.1, sure.shape), sure)
            for cue, (sure, _) in seen.items()
        }

    with tempfile.TemporaryDirectory() as folder:
        gallery = Gallery(Path(folder) / "gallery.db")
        gallery.add(
            model, [Visit(str(n), visit(n), k > 0) for n in range(people) for k in range(5)]
        )
        registry, some = Registry(GallerySettings(str(gallery.path))), range(10)
        among = f"among {people:,} people"
        timed(f"learning a visit {among}", lambda n: registry.learn(str(n), visit(n)), some)
        timed(f"enrolling {among}", lambda n: registry.enrol(str(n), visit(n)), some)
        registry.close()


def measure(inputs: Inputs) -> None:
    data, model = inputs.data, IdentityModel.shipped()
    crops = [
        m.frame
        for one in labelled_recordings(data / "rap3df_faces")
        for m in open_recording(one.path)
    ]
    scene, tracker = list(open_recording(data / "scenes/hand_kinect2.npz")), BodyTracker()
    frames = [bodies_in(m.frame, tracker.track(m.frame)) for m in scene if m.frame]
    bodies = [body for frame in frames for body in frame if model.face_of(body)]

    def embedded(face: Any) -> object:
        return face and model.observe_face(face)

    timed("a face in a crop", lambda frame: embedded(model.faces.anywhere(frame)), crops)
    timed("a face in a scene", lambda m: embedded(model.faces.anywhere(m.frame)), scene)
    timed("a face at a head joint", lambda body: embedded(model.face_of(body)), bodies)
    timed("a body", model.observe_shape, bodies)

    reader = ProbeReader(model)
    gallery_changes(model, reader.read(scene).evidence(model))
    walks = labelled_recordings(data / "kgbd_walks")[:100]
    background = [Example(one.label, "", reader.read(open_recording(one.path))) for one in walks]
    model, cue = refined(model, background), from_source(JOINTS, RECORDED)
    probe = reader.read(scene).evidence(model) | background[0].probe.evidence(model)
    assert cue in probe
    rng = np.random.default_rng(0)
    people = {
        n: {c: v * rng.uniform(0.5, 1.5, v.shape[-1]).astype("f4") for c, v in probe.items()}
        for n in range(1000)
    }
    timed(
        f"a query of 1,000 people with {', '.join(probe)}",
        Matcher(model, people).best,
        [probe] * 200,
    )

    registry = Registry(GallerySettings(read_only=True))
    stage = Reidentifier(registry, IdentitySettings(unknown_after=600))
    stream = list(enumerate(frames * 5))
    timed("the stage at 30 Hz, at its busiest", lambda at: stage.update(at[0] / 30, at[1]), stream)
    passing_strangers(bodies, registry)
