"""The library and the command, without ROS. colcon builds with CMakeLists.txt instead."""

from pathlib import Path
from xml.etree import ElementTree

from setuptools import find_packages, setup

HERE = Path(__file__).parent
MANIFEST = ElementTree.parse(HERE / "package.xml")

setup(
    name=MANIFEST.findtext("name"),
    version=MANIFEST.findtext("version"),
    description=MANIFEST.findtext("description"),
    license=MANIFEST.findtext("license"),
    python_requires=">=3.10",
    packages=find_packages(include=["depth_recognition*"]),
    package_data={"depth_recognition": ["py.typed"], "depth_recognition.models": ["shipped/*.npz"]},
    install_requires=(HERE / "requirements.txt").read_text().splitlines(),
    entry_points={"console_scripts": ["depth-recognition = depth_recognition.cli.main:main"]},
)
