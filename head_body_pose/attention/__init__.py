"""Who attends to what, who talks with whom, and who wants the robot."""
