# colcon does not look below a package.xml, so name the nested package.
build:
  base-paths: [., head_body_pose_msgs]
test:
  base-paths: [., head_body_pose_msgs]
