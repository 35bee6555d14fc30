<?xml version="1.0"?>
<package format="3">
  <name>head_body_pose</name>
  <version>0.1.0</version>
  <description>Head boxes and head and body orientation from camera images and people tracks.</description>
  <maintainer email="maintainers@head-body-pose.invalid">head_body_pose maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>ament_index_python</exec_depend>
  <exec_depend>cv_bridge</exec_depend>
  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>head_body_pose_msgs</exec_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>rcl_interfaces</exec_depend>
  <exec_depend>builtin_interfaces</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>rosgraph_msgs</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>std_srvs</exec_depend>
  <exec_depend>tf2_msgs</exec_depend>
  <exec_depend>visualization_msgs</exec_depend>
  <exec_depend>python3-matplotlib</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-opencv</exec_depend>
  <exec_depend>python3-pil</exec_depend>
  <exec_depend>python3-scipy</exec_depend>
  <exec_depend>python3-tqdm</exec_depend>
  <exec_depend>python3-yaml</exec_depend>
  <!-- Humble's `ros2 bag` needs it for the MCAP bags that we write. -->
  <exec_depend condition="$ROS_DISTRO == humble">rosbag2_storage_mcap</exec_depend>
  <!-- From Ubuntu 24.04 on, rosdep fails on any pip key unless this variable is set. The pip line
       in docs/install.md installs these everywhere, and av and rosbags-image with them. -->
  <exec_depend condition="$PIP_BREAK_SYSTEM_PACKAGES == 1">python3-rosbags-pip</exec_depend>
  <exec_depend condition="$PIP_BREAK_SYSTEM_PACKAGES == 1 and $ROS_DISTRO != humble">python3-onnxruntime-pip</exec_depend>

  <test_depend>python3-hypothesis</test_depend>
  <test_depend>python3-psutil</test_depend>
  <test_depend>python3-pytest</test_depend>
  <test_depend>python3-skimage</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
