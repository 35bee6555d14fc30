# Who attends to what in one image.

# The same as that of the image's Orientations, or of a rig's People.
std_msgs/Header header

# In the order of that message's people.
PersonAttention[] people

# All that hold now. The topic `attention_events` tells when they start and stop.
Relation[] relations

Group[] groups

# The id of the one who wants the robot now, or empty. They are engaged and in no conversation.
# They stay the partner for a second while the tracker misses them, and are then not in `people`.
string partner
