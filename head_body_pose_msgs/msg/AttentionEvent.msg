# A relation has started or stopped. Each start is followed by one stop.

# The stamp of the image that decided it.
std_msgs/Header header

# True for a start, and false for a stop.
bool started
Relation relation
