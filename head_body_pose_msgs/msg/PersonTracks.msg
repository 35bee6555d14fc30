# The people in one image.

# The stamp of the image that the boxes were found in, and the camera's optical frame.
std_msgs/Header header

# The frame of the positions and velocities. Empty means the camera's optical frame.
string spatial_frame

PersonTrack[] tracks
