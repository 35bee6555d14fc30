# What one person attends to, judged by the direction of their head. It is not eye gaze.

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
