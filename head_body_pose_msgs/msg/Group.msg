# People in conversation around a shared space. A robot should not pass through it.

# Their ids.
string[] people

# The middle of their heads: metres in the enclosing message's frame.
geometry_msgs/Point centre
# Metres: the level circle about the centre that holds them all.
float32 radius
