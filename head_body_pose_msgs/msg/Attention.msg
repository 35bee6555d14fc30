# Who attends to what in one image.

# The same as that of the image's Orientations, or of a rig's People.
std_msgs/Header header

# In the order of that message's people.
PersonAttention[] people

# All that hold now. The topic `attention_events` tells when they start and stop.
Relation[] relations

Group[] groups
