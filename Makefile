FOOTAGE := .cache/vtest.avi
IN_ROS := scripts/with-ros

.PHONY: demo test installs lint build clean

demo: build $(FOOTAGE)
	$(IN_ROS) python demo/play.py $(FOOTAGE) demo.mp4

test: lint build
	$(IN_ROS) python test/ros/build_interfaces.py
	$(IN_ROS) python -m pytest -n 3

installs: .venv/ready
	scripts/check-installs.sh

lint: .venv/ready
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy

build: .venv/ready
	$(IN_ROS) --no-workspace python -m colcon build --base-paths . head_body_pose_msgs

.venv/ready: scripts/setup.sh scripts/requirements.txt scripts/ros-wheels.txt
	scripts/setup.sh

$(FOOTAGE):
	scripts/footage.sh $@

clean:
	rm -rf .venv build install log
