# Source this to set up, build and enter a workspace in .workspace/. Later calls only rebuild.
# It uses the ROS 2 that is sourced, or else lays out Jazzy. All traffic stays on this machine.

_enter_workspace() {
    local project workspace environment pins wanted extra=()
    project=$(dirname "$(dirname "$(realpath "${BASH_SOURCE[0]}")")")
    workspace=$project/.workspace
    mkdir -p "$workspace" && touch "$workspace/COLCON_IGNORE" || return

    if [ -n "${ROS_DISTRO:-}" ] && [[ ${AMENT_PREFIX_PATH:-} != *"$workspace/wheels/jazzy"* ]]; then
        environment=$workspace/$ROS_DISTRO
        pins=$environment/held-versions.txt
        if [ ! -f "$pins" ]; then
            python3 -m venv --system-site-packages "$environment/venv" || return
            # If ROS lives in a virtual environment itself, its packages are needed too.
            python3 -c 'import site; print(*site.getsitepackages(), sep="\n")' \
                >"$(echo "$environment"/venv/lib/python3*/site-packages)/outer.pth" || return
            # ROS's compiled modules break if NumPy changes its major version.
            python3 -c 'import numpy; print(f"numpy=={numpy.__version__[0]}.*")' >"$pins" || return
        fi
        source "$environment/venv/bin/activate"
    else
        environment=$workspace/wheels
        pins=$project/scripts/pinned-versions.txt
        extra=(--no-warn-conflicts cv-bridge)  # the conflicts are of ROS packages that go unused
        if [ ! -f "$environment/setup.bash" ]; then
            echo "No ROS 2 is sourced: laying out Jazzy in $environment" >&2
            "$project/scripts/lay_out_jazzy" "$environment" || return
        fi
        source "$environment/setup.bash"
    fi

    wanted=$(cat "$pins" "$project"/requirements*.txt | cksum)
    if [ "$wanted" != "$(cat "$environment/installed" 2>/dev/null)" ]; then
        python -m pip install -q -c "$pins" -r "$project/requirements.txt" -r "$project/requirements-dev.txt" \
            "${extra[@]}" >&2 || return
        echo "$wanted" >"$environment/installed"
    fi

    python -m colcon --log-base "$environment/log" build --paths "$project" \
        --build-base "$environment/build" --install-base "$environment/install" \
        --event-handlers desktop_notification- status- \
        --cmake-args -Wno-dev -DPython3_EXECUTABLE="$(command -v python)" >&2 || return
    source "$environment/install/local_setup.bash"
    export ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST
    if [ "$ROS_DISTRO" = humble ]; then export ROS_LOCALHOST_ONLY=1; fi
}

_enter_workspace
