# Every parameter, at its default. Copy this file, change what you need, and pass it as
# params_file:=FILE. A launch argument overrides the file. Lengths are metres, times seconds.
# Those marked * can also be changed at run time, with `ros2 param set`.

/**:
  ros__parameters:
    use_sim_time: false     # only diagnostics read the clock; all else goes by stamps
    camera: ""              # a preset, such as realsense
    intrinsics: ""          # "fx,fy,cx,cy", in place of the camera's own
    depth_unit: 0.0         # one step of the depth values; 0 means 1 mm or, for floats, 1 m
    check_input: true       # hold back events while the input is plainly wrong
    distortion: auto        # correct, ignore, or auto: correct unless the image is rectified
    mirrored: false         # the image is a mirror image
    roll: 0.0               # degrees that the camera is turned clockwise, seen from behind
    find_depth: true        # look for the camera's topic unless `depth` is given
    best_effort: false      # take depth best effort, even if it is offered reliably
    pose_model: ""          # from `depth-recognition train pose`; empty for the shipped poses
    motion_model: ""        # from `train motion`; empty for no motions
    action_model: ""        # from `train action`; empty for the shipped actions
    taught: true            # add the labels that were taught live
    patience: 3.0           # how long a node is without input before it logs that; a replay allows 30
    handover: ""            # a folder for state that outlasts a respawn; the launch sets it

/**/body_tracker:
  ros__parameters:
    max_people: 6           # *
    min_confidence: 0.85    # * how sure the tracker must be of someone new
    memory: 2.0             # * how long a hidden person keeps their track id
    measured_per_frame: 3   # * in a larger crowd people take turns, each at least every 0.1 s
    skeletons: ""           # another tracker's topic, to use in place of ours; /tf for OpenNI
    fixed_frame: ""         # a TF frame with z up, such as odom, for a moving or rolled camera

/**/hand_segmentation:
  ros__parameters:
    max_range: 2.5          # * hands are cut out up to this far away
    min_confidence: 0.9     # * how sure a hand with no body must be
    proposals: 4            # * places examined a frame, besides skeletons' hands
    skeleton_timeout: 0.3   # after this long without skeletons, hands are found without them
    read_only: false        # as the teacher's, which runs in this node's process

/**/h3df:
  ros__parameters: {}

/**/gesture_classifier:
  ros__parameters:
    labels: ""              # * report only these, as [open_palm, fist]; empty for all
    min_confidence: 0.6     # * below this, a hand shape or motion is unknown
    max_distance: 1.5       # * no pose is accepted from farther away (1.8 suits all but stereo),
    max_pixel: 0.005        # * nor where one camera pixel covers more of the hand than this
    hold: 0.25              # * how long a pose must be held
    max_drift: 0.035        # * how far a still hand may move meanwhile
    release_after: 0.4      # * this long without the pose releases it
    camera_timeout: 1.0     # this long without frames, by the wall clock, releases every pose
    status_of: ""           # the nodes that its `status` speaks for; the launch sets it

/**/action_classifier:
  ros__parameters:
    labels: ""              # * report only these, as [stop, wave]; empty for all
    min_confidence: 0.6     # * below this, a movement is unknown
    camera_timeout: 1.0     # this long without frames, by the wall clock, ends every movement
    status_of: ""           # the same, in a launch that has no gesture_classifier

/**/reidentification:
  ros__parameters:
    gallery: ""             # a gallery file; empty for the one in your data folder
    read_only: false        # never change it; a replay never does
    learn: true             # keep a few very sure matches beside each person's enrolments
    max_strangers: 200      # remembered, in memory only; those longest gone are dropped
    min_confidence: 0.99    # * how sure a name must be
    look_period: 0.125      # * between looks, at one person each
    unknown_after: 2.0      # * someone with no name by then is unknown, and gets an anonymous id
    left_after: 2.0         # * someone out of view for this long has left
    skeleton_source: recording  # * names an outside tracker; skeletons:= sets it to the topic
    cameras: ""             # namespaces of more cameras to serve, as a list or with commas
    camera_timeout: 1.0     # this long without frames, by the wall clock, and everyone has left

/**/teacher:
  ros__parameters:
    read_only: false        # refuse to teach or remove labels; a replay always does

/**/visualizer:
  ros__parameters:
    follow: ""              # * the name of an enrolled person to follow,
    follow_track: 0         # * or a track id, until it is first lost or in doubt

/**/hri_bridge:
  ros__parameters:
    humans: /humans         # the root of the ROS4HRI topics
    camera_timeout: 1.0     # this long without frames, by the wall clock, and no body is tracked

/**/player:
  ros__parameters:
    recording: ""           # a ROS bag, a clip or a folder of 16-bit pictures
    rate: 1.0               # times the recorded speed
    loop: false             # start again at the end; stamps keep rising
    lockstep: false         # send a frame only when the last has been classified
    stages: ""              # the nodes to wait for; the launch sets it
    depth_topic: ""         # for a bag that has several
    start: 0.0              # time to skip from the first frame
    end: 0.0                # time from the first frame to stop at; 0 reads all
    fps: 30.0               # of a folder of pictures
    ignore_joints: false    # track bodies even if joints were recorded
