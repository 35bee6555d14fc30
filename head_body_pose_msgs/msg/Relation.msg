# Something that holds for a while between people and a target.

# One person's focus is on the target.
string ATTENDING=attending
# Two people's foci are on each other. The target is empty.
string MUTUAL=mutual
# Two or more people's foci are on the robot, or on one named target.
string JOINT=joint
# One person's body faces the robot.
string FACING=facing
# One person walks toward the robot.
string APPROACHING=approaching
# Two or more people talk together. The target is empty. When one joins or leaves, it stops and
# another starts.
string CONVERSATION=conversation
string kind

# Their ids.
string[] people
# Named as in TargetProbability.
string target

# Seconds from its beginning to the enclosing message's stamp. In a stop event, to its end.
float32 duration

# That it holds, by the intervals of the angles. A stop event repeats its start's.
float32 probability
