"""markers, debug_image, and TF for the person who is followed. Each costs only while it is used."""

from depth_recognition.nodes.base.running import run_node
from depth_recognition.nodes.base.stage import StageNode
from depth_recognition.nodes.visualization.debug_image import DebugImage
from depth_recognition.nodes.visualization.following import Following
from depth_recognition.nodes.visualization.markers import Markers
from depth_recognition.nodes.visualization.scene import Scene


class VisualizerNode(StageNode):
    survives = Exception  # recognition may share its process, and matters more

    def __init__(self) -> None:
        super().__init__("visualizer")
        scene = Scene(self)
        outputs = Markers(self, scene), DebugImage(self, scene), Following(self, scene)
        self.on_tick(lambda: scene.listen(sum(output.wanted() for output in outputs) > 0))


def main() -> int:
    return run_node(VisualizerNode)
