# Parameters for every node of head_body_pose, at their defaults. Copy this file, change the copy,
# and launch with config:=COPY.
/**:
  ros__parameters:
    # network (learned features), or hog (the papers' features, which are far less accurate).
    features: network
    # A folder made by `head-body-pose train`; empty for the package's own models.
    models: ""
    # Threads for the networks. A single thread uses the least CPU time.
    threads: 1
    # ONNX Runtime's execution provider, such as CUDA or OpenVINO:GPU (see docs/install.md).
    provider: CPU
    # False waits for a lifecycle manager to configure and activate the node.
    autostart: true

    # The source of people's boxes: `topic` reads the tracks topic, and `own` uses the built-in
    # tracker. `auto` reads the topic if it is remapped or has had a publisher.
    tracker: auto
    # Shortest time between runs of the built-in detector, in seconds. Boxes are extrapolated between.
    detect_every: 0.1
    # Seconds between estimates of a moving person's angles. 0 estimates them in every frame.
    look_every: 0.1

    # Field of view along the image's longer side, in degrees. Used only without a calibration.
    field_of_view: 65.0
    # True for rectified images, to use CameraInfo's p. Automatic if the topic's name has `rect`.
    rectified: false
    # Degrees clockwise that would turn the images upright, in addition to the roll in TF or camera_pose.
    rotation: 0
    # Which classes of a vision_msgs or yolo_msgs detector are people.
    person_classes: "person,0"

    # A fixed frame, with z up and the floor at z = 0. The camera's pose in it gives the up
    # direction, and is used to remove the robot's motion from the walking direction.
    world_frame: odom
    # The frame of the results; empty for world_frame. Without TF, they are in the camera's frame.
    target_frame: ""
    # A file with a fixed camera's pose in world_frame (see docs/commands.md), in place of TF.
    camera_pose: ""

    # Seconds of later frames that the head tracker may use. Results are delayed by this time.
    head_lag: 0.0

    # Adapt the yaw estimates to the last `window` seconds of each `track`, to the `scene`, or to `both`.
    adapt: true
    adapt_to: both
    window: 8.0
    # A file from the save_adaptation service to start from.
    adaptation: ""
    # False ignores the walking direction in all stages.
    velocity: true
    # The weights of Chen & Odobez's terms: alpha, beta and gamma.
    manifold_weight: 1.0
    coupling_weight: 0.5
    walking_weight: 1.5

    # A file of things that people may attend to, such as config/targets.yaml.
    targets: ""
    # Estimate the gaze of near faces, and use it for attention.
    eyes: true
    # Seconds for which a new focus of attention must last before it counts.
    dwell: 0.2
    # A file with the camera's calibration, in place of CameraInfo.
    calibration: ""
    # The rig file, for the fusion node.
    rig: ""
    # Publish ROS4HRI's topics and frames too. They conflict with ROS4HRI's own detectors.
    ros4hri: false
