# One person's head, from the graph tracker.

# The person's id and box, with their position and velocity if the tracker gave them.
PersonTrack person

# A square from the chin to the top of the hair, in image pixels.
Box head

# The detector's confidence, from 0 to 1. It is 0 for a bridged box.
float32 score

# True if the head was detected in this image; false if the box is bridged from other frames.
bool detected
