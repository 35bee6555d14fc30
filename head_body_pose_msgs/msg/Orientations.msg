# The orientations of the people in one image.

# The image's stamp, and the frame of the quaternions, positions and headings.
std_msgs/Header header

# The camera's optical frame (x right, y down, z forward), from the image's header.
string camera_frame

# True if the header's frame has z up, so that headings are valid. Where the camera's pose is unknown,
# the header's frame is `camera_frame`, the camera is taken to be level, and this is false.
bool in_world_frame

# False if there is no calibration and a field of view was assumed. Positions, quaternions and
# headings are then rough; the line-of-sight angles are hardly affected.
bool calibrated

Orientation[] people
