# The people that a rig of cameras sees at one instant.

# The stamp of an image of the first camera that is running, and the world's frame, whose z is up.
std_msgs/Header header

# That image's number in a recording, from 1. It is 0 from the live nodes, and while another camera
# than the rig's first sets the pace.
uint32 frame

Person[] people
