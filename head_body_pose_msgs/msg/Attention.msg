# Who attends to what in one image.

# The same as that of the image's Orientations.
std_msgs/Header header

# In the order of the Orientations' people.
PersonAttention[] people

# All that hold now. The topic `attention_events` tells when they start and stop.
Relation[] relations

Group[] groups
