# Where one person's head, body and eyes point.
# The head's and the body's own axes are x forward, y to the person's left and z up.

# The track's id.
string id
# The person and their head, in image pixels.
Box person_box
Box head_box

# ---- In the header's frame ----

# False if the box holds no person. `body_orientation` is then the identity.
bool body_valid
# The body's axes in the header's frame. The body is taken to be upright.
geometry_msgs/Quaternion body_orientation

# False if no head shows. `head_orientation` is then the identity, and the position means nothing.
bool head_valid
# The head's axes in the header's frame. Where `head_pitch` or `head_roll` is not valid, the head is
# taken to be level in that respect.
geometry_msgs/Quaternion head_orientation

# The centre of the head: metres in the header's frame.
geometry_msgs/Point head_position
# Its covariance: square metres along the axes of the header's frame, 3x3, row by row.
float64[9] head_position_covariance
# What told the head's distance.
uint8 FROM_HEAD_SIZE=0
uint8 FROM_FLOOR=1
uint8 FROM_DEPTH=2
uint8 FROM_TRACKER=3
uint8 position_source

# The directions that the body and the head face in the x-y plane of the header's frame,
# counter-clockwise from its x axis. Valid only if the enclosing message has `in_world_frame`.
Angle body_heading
Angle head_heading

# ---- In no frame ----

# How far the head is turned from the body, about the vertical. Positive is to the person's left.
Angle head_to_body_yaw

# ---- Relative to the line of sight from the person to the camera ----
# That frame has x toward the camera, and z the perpendicular direction nearest to up. The head's
# rotation in it is Rz(yaw) Ry(pitch) Rx(roll). The body's yaw is about the vertical.

# 0 faces the camera and pi is the back. Positive is to the person's left: image right.
Angle body_yaw
Angle head_yaw
# Positive is nose down. A level head under a high camera has a positive pitch.
Angle head_pitch
# Positive is counter-clockwise in the image, for a head that faces the camera.
Angle head_roll

# ---- For evaluation: yaws as above, but without an interval (the half-width is pi) ----

# From this image alone, before adaptation and filtering.
Angle unadapted_body_yaw
Angle unadapted_head_yaw
# The walking direction. Valid only while the person is seen to walk.
Angle walking_yaw

# ---- The eyes, from one image alone ----

# How far attention goes by the eyes and not the head, from 0 to 1. It is 0 for a face that is too
# far or turned away to show them, and the other three fields are then not valid.
float32 gaze_weight
# A unit vector in the header's frame.
geometry_msgs/Vector3 gaze_direction
# Relative to the line of sight, like the head's yaw and pitch. Both are 0 for eye contact.
Angle gaze_yaw
Angle gaze_pitch
