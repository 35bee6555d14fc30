# The orientations of the people in one image.

# The image's stamp, and the frame of the quaternions, positions and headings.
std_msgs/Header header

# The image's number in a recording, from 1. It is 0 from the live nodes.
uint32 frame

# The frame in the image's header.
string camera_frame
# The image's size in pixels.
uint32 image_width
uint32 image_height

# The camera's optical frame (x right, y down, z forward), placed in the header's frame.
geometry_msgs/Transform camera
# A frame whose z is up, placed in the header's frame. It is the node's `world_frame` if TF has that.
geometry_msgs/Transform level_frame

# True if the header's frame has z up, so that headings are valid. Where the camera's pose is unknown,
# the header's frame is `camera_frame`, the camera is taken to be level, and this is false.
# It is also false while TF has been silent for over a second: the header's frame stays, but
# positions and quaternions in it then mean nothing.
bool in_world_frame

# False if there is no calibration and a field of view was assumed. Positions, quaternions and
# headings are then rough; the line-of-sight angles are hardly affected.
bool calibrated

Orientation[] people
