# Parameters for every node of head_body_pose, at their defaults. Copy this file, change the copy,
# and launch with config:=COPY.
/**:
  ros__parameters:
    # network (learned features) or hog (the papers' form, with about twice the error).
    features: network
    # A folder made by `head-body-pose train`; empty for the package's own models.
    models: ""
    # Threads for the networks. One uses the least CPU time.
    threads: 1

    # Degrees across the image's longer side, assumed until a CameraInfo arrives.
    field_of_view: 65.0
    # True for a rectified topic such as image_rect: CameraInfo's p is then used, not k and d.
    rectified: false
    # A file with a fixed camera's pose (see docs/files.md). With it, results are in world_frame
    # and the walking direction is taken from the boxes. Leave it empty if the camera moves.
    camera_pose: ""
    world_frame: map

    # Seconds that the head tracker looks ahead. Results come this much later.
    head_lag: 0.0

    # Coupled adaptation, from the last `window` seconds of each track.
    adapt: true
    window: 8.0
    # False hides the walking direction from everything.
    velocity: true
    # The weights of Chen & Odobez's terms: alpha, beta and gamma.
    manifold_weight: 1.0
    coupling_weight: 0.5
    walking_weight: 0.5
