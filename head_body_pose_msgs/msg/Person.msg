# One person of a rig, from all the cameras that see them. Everything is in the header's frame.
# The head's and the body's own axes are x forward, y to the person's left and z up.

# The rig's id, which is no camera's.
string id
# The cameras that see them, by their names in the rig file.
string[] cameras

# The centre of the head, in metres. It is triangulated where two cameras see it.
geometry_msgs/Point head_position
# Its covariance: square metres, 3x3, row by row.
float64[9] head_position_covariance

# False if no camera can tell. `body_orientation` is then the identity.
bool body_valid
# The body is taken to be upright.
geometry_msgs/Quaternion body_orientation

# False if the head shows in no camera. `head_orientation` is then the identity.
bool head_valid
# Where no camera sees the face, the head is taken to be level.
geometry_msgs/Quaternion head_orientation

# The directions that the body and the head face, counter-clockwise from the frame's x axis.
Angle body_heading
Angle head_heading
# From the horizontal; positive is nose down. Valid only while a camera sees the face.
Angle head_pitch

# The eyes, from the camera that sees them best. The weight is as in Orientation: where it is 0,
# the other three fields are not valid.
float32 gaze_weight
# A unit vector, and the same as angles like the head's.
geometry_msgs/Vector3 gaze_direction
Angle gaze_heading
Angle gaze_pitch
