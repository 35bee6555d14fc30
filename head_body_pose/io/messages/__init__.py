"""Conversions to and from ROS messages. They go by field names and import no ROS."""
