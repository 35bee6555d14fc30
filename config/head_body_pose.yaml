# Parameters for every node of head_body_pose, at their defaults. Copy this file, change the copy,
# and launch with config:=COPY.
/**:
  ros__parameters:
    # network (learned features) or hog (the papers' form, which errs far more).
    features: network
    # A folder made by `head-body-pose train`; empty for the package's own models.
    models: ""
    # Threads for the networks. One uses the least CPU time.
    threads: 1
    # ONNX Runtime's execution provider, such as CUDA or OpenVINO.
    provider: CPU
    # False waits for a lifecycle manager to configure and activate the node.
    autostart: true

    # Where people come from: the tracks `topic`, or our `own` tracker. With auto it is the topic,
    # if that is remapped or has had a publisher.
    tracker: auto
    # Seconds between runs of our person detector. Boxes are moved on in between.
    detect_every: 0.1
    look_every: 0.1

    # Degrees across the image's longer side, assumed until a CameraInfo arrives.
    field_of_view: 65.0
    # True for rectified images whose topic has no `rect` in its name: CameraInfo's p then applies.
    rectified: false
    # Degrees clockwise that would turn the images upright, where neither TF nor camera_pose says so.
    rotation: 0
    # Which classes of a vision_msgs or yolo_msgs detector are people.
    person_classes: "person,0"

    # A frame that stands still, with z up and the floor at z = 0. The camera's pose in it tells
    # which way is up, and takes the robot's motion out of the walking direction.
    world_frame: odom
    # The frame of the results; empty for world_frame. Without TF, they are in the camera's frame.
    target_frame: ""
    # A file with a fixed camera's pose in world_frame (see docs/commands.md), in place of TF.
    camera_pose: ""

    # Seconds that the head tracker looks ahead. Results come this much later.
    head_lag: 0.0

    # Coupled adaptation, to the last `window` seconds of each track, to the scene, or to both.
    adapt: true
    adapt_to: both
    window: 8.0
    # A file from the save_adaptation service to start from.
    adaptation: ""
    # False hides the walking direction from everything.
    velocity: true
    # The weights of Chen & Odobez's terms: alpha, beta and gamma.
    manifold_weight: 1.0
    coupling_weight: 0.5
    walking_weight: 1.5

    # A file of things that people may attend to, such as config/targets.yaml.
    targets: ""
    # Read the eyes of near faces, and let attention use them.
    eyes: true
    # Seconds for which a new focus of attention must last before it counts.
    dwell: 0.2
    # A file with the camera's calibration, in place of CameraInfo.
    calibration: ""
    # The rig file, for the fusion node.
    rig: ""
    # Publish ROS4HRI's ids, regions, frames and gazes. They collide with its own detectors'.
    ros4hri: false
