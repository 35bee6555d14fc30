#!/usr/bin/env bash
# Install the working tree in each documented way, outside the checkout, and run the main job.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
unset PYTHONPATH

# A repository of its own, so that what is not committed yet is checked too.
git init --quiet --bare repository
tree=(git --git-dir="$work/repository" --work-tree="$root" -c user.name=check -c user.email=check@localhost)
"${tree[@]}" -C "$root" add --all
"${tree[@]}" commit --quiet --message "Working tree"

mkdir frames
"$root/.venv/bin/python" -c '
import cv2, skimage.data
for number in range(3):
    cv2.imwrite(f"frames/{number}.png", skimage.data.astronaut()[..., ::-1])'
printf 'frame,id,head_yaw\n3,person_1,0\n' >truth.csv

# Finds the person with the packaged models, by way of a bag, and scores and reports the result.
main_job() {
  rm -rf frames.mcap results.csv report
  "$@" pack frames --fps 10 --out frames.mcap
  "$@" run frames.mcap --out results.csv
  "$@" evaluate results.csv --truth truth.csv --max-error 25 --report report
}

echo "== a wheel"
git clone --quiet repository source
python3 -m venv from_wheel
from_wheel/bin/pip wheel --quiet --no-deps --wheel-dir dist ./source
rm -rf source
from_wheel/bin/pip install --quiet --no-compile dist/*.whl
main_job from_wheel/bin/head-body-pose

echo "== pip install git+file"
python3 -m venv from_git
from_git/bin/pip install --quiet --no-compile "git+file://$work/repository"
main_job from_git/bin/head-body-pose

for option in "" --symlink-install; do
  echo "== colcon build $option"
  rm -rf ws
  git clone --quiet repository ws/src/head_body_pose
  ln -s head_body_pose/head_body_pose_msgs ws/src/
  # shellcheck disable=SC2086
  (cd ws && "$root/scripts/with-ros" --no-workspace python -m colcon build $option)
  in_workspace=("$root/scripts/with-ros" --no-workspace bash -c 'source ws/install/setup.bash; exec "$@"' -)
  programs=ws/install/head_body_pose/lib/head_body_pose
  main_job "${in_workspace[@]}" $programs/head-body-pose
  test -f ws/install/head_body_pose/share/head_body_pose/launch/head_body_pose.launch.py
  "${in_workspace[@]}" python "$root/demo/play.py" frames ws/overlay.mp4
done
