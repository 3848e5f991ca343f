"""Who made which gesture, from a depth camera alone. Each public name is loaded on first use."""

from importlib import import_module
from pkgutil import extend_path
from typing import TYPE_CHECKING, Any

__version__ = "0.4.0"
# Lets the messages that colcon generates be found when this folder comes first on the path.
__path__ = extend_path(__path__, __name__)

_PUBLIC = {
    "bodies.crops": "Body bodies_in",
    "bodies.tracker": "BodyTracker TrackerSettings",
    "checking.doubts": "Doubt",
    "checking.judge": "InputJudge",
    "errors": "InputError",
    "gestures.catalogue": "UserModels",
    "gestures.gesture": "Gesture",
    "gestures.movements.actions": "ActionRecognizer ActionSettings",
    "gestures.movements.model": "MovementModel",
    "gestures.poses.model": "PoseModel",
    "gestures.recognizer": "GestureRecognizer GestureSettings",
    "h3df.descriptor": "H3DF H3DFSettings",
    "hands.hand": "Hand",
    "hands.segmentation": "HandSegmenter HandSettings",
    "identity.gallery.registry": "GallerySettings Registry",
    "identity.presence": "IdentityEvent Presence",
    "identity.reidentifier": "IdentitySettings Reidentifier",
    "models.classifiers": "Prediction",
    "pipeline": "ClosingEvents Pipeline Result",
    "recordings.clips": "write_clip",
    "recordings.opening": "open_recording",
    "recordings.recording": "Moment ReadSettings",
    "sensing.floor": "Floor",
    "sensing.frames": "DepthFrame Intrinsics",
    "sensing.skeleton": "JOINT_NAMES Skeleton",
}
_MODULES = {name: module for module, names in _PUBLIC.items() for name in names.split()}

if TYPE_CHECKING:
    from depth_recognition.bodies.crops import Body as Body, bodies_in as bodies_in
    from depth_recognition.bodies.tracker import (
        BodyTracker as BodyTracker,
        TrackerSettings as TrackerSettings,
    )
    from depth_recognition.checking.doubts import Doubt as Doubt
    from depth_recognition.checking.judge import InputJudge as InputJudge
    from depth_recognition.errors import InputError as InputError
    from depth_recognition.gestures.catalogue import UserModels as UserModels
    from depth_recognition.gestures.gesture import Gesture as Gesture
    from depth_recognition.gestures.movements.actions import (
        ActionRecognizer as ActionRecognizer,
        ActionSettings as ActionSettings,
    )
    from depth_recognition.gestures.movements.model import MovementModel as MovementModel
    from depth_recognition.gestures.poses.model import PoseModel as PoseModel
    from depth_recognition.gestures.recognizer import (
        GestureRecognizer as GestureRecognizer,
        GestureSettings as GestureSettings,
    )
    from depth_recognition.h3df.descriptor import H3DF as H3DF, H3DFSettings as H3DFSettings
    from depth_recognition.hands.hand import Hand as Hand
    from depth_recognition.hands.segmentation import (
        HandSegmenter as HandSegmenter,
        HandSettings as HandSettings,
    )
    from depth_recognition.identity.gallery.registry import (
        GallerySettings as GallerySettings,
        Registry as Registry,
    )
    from depth_recognition.identity.presence import (
        IdentityEvent as IdentityEvent,
        Presence as Presence,
    )
    from depth_recognition.identity.reidentifier import (
        IdentitySettings as IdentitySettings,
        Reidentifier as Reidentifier,
    )
    from depth_recognition.models.classifiers import Prediction as Prediction
    from depth_recognition.pipeline import (
        ClosingEvents as ClosingEvents,
        Pipeline as Pipeline,
        Result as Result,
    )
    from depth_recognition.recordings.clips import write_clip as write_clip
    from depth_recognition.recordings.opening import open_recording as open_recording
    from depth_recognition.recordings.recording import (
        Moment as Moment,
        ReadSettings as ReadSettings,
    )
    from depth_recognition.sensing.floor import Floor as Floor
    from depth_recognition.sensing.frames import DepthFrame as DepthFrame, Intrinsics as Intrinsics
    from depth_recognition.sensing.skeleton import JOINT_NAMES as JOINT_NAMES, Skeleton as Skeleton
else:
    __all__ = sorted(_MODULES)

    def __getattr__(name: str) -> Any:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
