"""Fast DDS settings under which depth frames are not lost. A user's own are left alone."""

import os
from pathlib import Path

_FILE_VARIABLES = ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE")
_OWN_VARIABLES = (*_FILE_VARIABLES, "FASTDDS_BUILTIN_TRANSPORTS")
_OWN_FILES = ("DEFAULT_FASTRTPS_PROFILES.xml", "DEFAULT_FASTDDS_PROFILES.xml")
_RECEIVE_LIMIT, _ENOUGH = Path("/proc/sys/net/core/rmem_max"), 1 << 21


def fast_dds_environment(config: Path, outside_driver: bool = False) -> dict[str, str]:
    """A driver that we did not start overflows its shared memory, but copes over UDP."""
    if any(map(os.environ.get, _OWN_VARIABLES)) or any(map(os.path.exists, _OWN_FILES)):
        return {}
    by_udp = (
        outside_driver
        and os.environ.get("ROS_LOCALHOST_ONLY") != "1"  # our own socket would not be so confined
        and _RECEIVE_LIMIT.exists()
        and int(_RECEIVE_LIMIT.read_text()) >= _ENOUGH
    )
    profile = config / ("fastdds_outside_driver.xml" if by_udp else "fastdds.xml")
    return dict.fromkeys(_FILE_VARIABLES, str(profile))


def discovery_environment() -> dict[str, str]:
    """A discovery server tells a plain client only of the topics that it already uses."""
    return {"ROS_SUPER_CLIENT": "TRUE"} if os.environ.get("ROS_DISCOVERY_SERVER") else {}
