# The heads in one image: one for each usable person box.

# The image's stamp and frame.
std_msgs/Header header

# The frame of the people's positions and velocities. Empty means the camera's optical frame.
string spatial_frame

HeadBox[] heads
