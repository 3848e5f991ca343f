rosbag2_bagfile_information:
  compression_format: ''
  compression_mode: ''
  custom_data: null
  duration:
    nanoseconds: 20066666667
  files:
  - duration:
      nanoseconds: 20066666667
    message_count: 1510
    path: simulated.mcap
    starting_time:
      nanoseconds_since_epoch: 1000000000
  message_count: 1510
  relative_file_paths:
  - simulated.mcap
  ros_distro: rosbags
  starting_time:
    nanoseconds_since_epoch: 1000000000
  storage_identifier: mcap
  topics_with_message_count:
  - message_count: 302
    topic_metadata:
      name: /tf
      offered_qos_profiles: ''
      serialization_format: cdr
      type: tf2_msgs/msg/TFMessage
      type_description_hash: 
        RIHS01_e369d0f05a23ae52508854b66f6aa0437f3449d652e8cbf22d5abe85d020f087
  - message_count: 302
    topic_metadata:
      name: /camera/depth/camera_info
      offered_qos_profiles: ''
      serialization_format: cdr
      type: sensor_msgs/msg/CameraInfo
      type_description_hash: 
        RIHS01_b3dfd68ff46c9d56c80fd3bd4ed22c7a4ddce8c8348f2f59c299e73118e7e275
  - message_count: 302
    topic_metadata:
      name: /camera/depth/image_raw/compressedDepth
      offered_qos_profiles: ''
      serialization_format: cdr
      type: sensor_msgs/msg/CompressedImage
      type_description_hash: 
        RIHS01_15640771531571185e2efc8a100baf923961a4d15d5569652e6cb6691e8e371a
  - message_count: 302
    topic_metadata:
      name: /truth/person_1
      offered_qos_profiles: ''
      serialization_format: cdr
      type: geometry_msgs/msg/PolygonStamped
      type_description_hash: 
        RIHS01_b7cf07932f1523d4b4088075945c1a0141f7cd21da87cc940fc61652e9138b46
  - message_count: 302
    topic_metadata:
      name: /truth/person_2
      offered_qos_profiles: ''
      serialization_format: cdr
      type: geometry_msgs/msg/PolygonStamped
      type_description_hash: 
        RIHS01_b7cf07932f1523d4b4088075945c1a0141f7cd21da87cc940fc61652e9138b46
  version: 8
