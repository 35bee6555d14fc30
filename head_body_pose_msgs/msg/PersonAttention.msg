# What one person attends to, judged by their head and, if they are near, by their eyes.

# The track's id.
string id

# False if no head shows. `p_camera` is then 0 and `probabilities` empty.
bool valid
# The probability, in this image, of the target "robot".
float32 p_camera
# Every target with a probability of 0.01 or more in this image, the likeliest first.
TargetProbability[] probabilities

# The target that has lasted, named as in TargetProbability. It does not flicker.
string focus
# Seconds for which it has been the focus.
float32 dwell

# How much they want the robot, from 0 to 1. It is 0 while the level is UNKNOWN.
float32 engagement
# The same as a level that does not flicker, with the numbers of hri_msgs/EngagementLevel.
uint8 UNKNOWN=0
uint8 DISENGAGED=1
uint8 ENGAGING=2
uint8 ENGAGED=3
uint8 DISENGAGING=4
uint8 engagement_level
