#!/usr/bin/env bash
# Make .venv: on the sourced ROS distribution if there is one, else with ROS from wheels.
set -euo pipefail
cd "$(dirname "$0")/.."

if [ -n "${ROS_DISTRO:-}" ]; then
  python3 -m venv --system-site-packages .venv
  # The distribution's cv_bridge and messages are built for its own NumPy.
  numpy=$(python3 -c 'import numpy; print(numpy.__version__)')
  .venv/bin/pip install --quiet -r scripts/requirements.txt "numpy==$numpy"
else
  for tool in cmake make g++; do
    command -v $tool >/dev/null || { echo "Building the messages needs $tool." >&2; exit 1; }
  done
  python3 -m venv .venv
  .venv/bin/pip install --quiet -r scripts/requirements.txt -r scripts/ros-wheels.txt
  # The message wheels export include paths from the machine that built them.
  sed -i -E 's#"/opt/python/[^"]*"#""#' .venv/share/*/cmake/*_generator_pyExport.cmake
fi
touch .venv/COLCON_IGNORE .venv/ready
