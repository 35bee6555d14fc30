# Things that people may attend to, besides the robot and each other. Copy this file, change the
# copy, and launch with targets:=COPY. Lengths are in metres. `size` is the target's diameter.

# A fixed point in world_frame.
screen:
  position: [2.0, 1.5, 1.4]
  size: 0.8

# A target that moves with a TF frame. An optional `position` is relative to that frame.
gripper:
  frame: tool0
  size: 0.15
