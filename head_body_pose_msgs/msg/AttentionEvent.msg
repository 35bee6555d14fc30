# A relation has started or stopped. Each start is followed by one stop,
# which names the same people.

# The stamp of the image that decided it. If images have stopped or started over, that of the last.
std_msgs/Header header

# True for a start, and false for a stop.
bool started
Relation relation
