"""Who attends to what, judged by the direction of heads. It is not eye gaze."""
