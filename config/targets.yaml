# Things that people may attend to, besides the robot and each other. Copy this file, change the
# copy, and launch with targets:=COPY. Lengths are metres, and a size is across.

# A fixed point in world_frame.
screen:
  position: [2.0, 1.5, 1.4]
  size: 0.8

# Something that moves with a TF frame. A position would be relative to that frame.
gripper:
  frame: tool0
  size: 0.15
