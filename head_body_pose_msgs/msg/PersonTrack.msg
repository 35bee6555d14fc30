# One person, as a people tracker sees them.

# The same text for the same person from frame to frame. If it is empty, one is given by following
# the boxes. People who share an id in one message are each estimated from that frame alone.
string id

# The visible person, in image pixels.
Box box

# Whether `position` is filled.
bool has_position
# Any point on the person's vertical axis: metres in the enclosing message's `spatial_frame`.
geometry_msgs/Point position

# Whether `velocity` is filled.
bool has_velocity
# Over the ground, without the robot's own motion: m/s along the axes of `spatial_frame`.
geometry_msgs/Vector3 velocity
