"""What comes in and goes out: files, ROS messages and bags. Imports no ROS."""
