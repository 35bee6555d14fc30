# Something that people may attend to.

# Its name in results. Not "robot", "elsewhere" or one that starts with "person:".
string name

# The TF frame that it moves with; empty for the node's `world_frame`.
string frame_id
# Its centre: metres in that frame.
geometry_msgs/Point position

# Metres across.
float64 size
