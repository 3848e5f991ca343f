cmake_minimum_required(VERSION 3.16)
project(depth_recognition)

find_package(ament_cmake REQUIRED)
find_package(ament_cmake_python REQUIRED)
find_package(rosidl_default_generators REQUIRED)
set(interfaces action_msgs builtin_interfaces geometry_msgs sensor_msgs std_msgs)
foreach(package ${interfaces})
  find_package(${package} REQUIRED)
endforeach()

file(GLOB messages RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS
  msg/*.msg srv/*.srv action/*.action)
rosidl_generate_interfaces(${PROJECT_NAME} ${messages} DEPENDENCIES ${interfaces})

# The messages are a Python package of this name already, so our modules are installed into it.
# Its __init__.py is generated empty, and ours takes that one's place before it is installed.
configure_file(${PROJECT_NAME}/__init__.py
  ${PROJECT_BINARY_DIR}/rosidl_generator_py/${PROJECT_NAME}/__init__.py COPYONLY)
ament_get_python_install_dir(python_dir)
file(GLOB entries CONFIGURE_DEPENDS ${PROJECT_NAME}/[a-z]*)
foreach(entry ${entries})
  if(IS_DIRECTORY ${entry})
    install(DIRECTORY ${entry} DESTINATION ${python_dir}/${PROJECT_NAME} PATTERN __pycache__ EXCLUDE)
  else()
    install(FILES ${entry} DESTINATION ${python_dir}/${PROJECT_NAME})
  endif()
endforeach()
# Or every node compiles them at each start, where it may not write its own cache.
install(CODE "execute_process(COMMAND \"${Python3_EXECUTABLE}\" -m compileall -q
  \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${python_dir}/${PROJECT_NAME}\")")

function(entry_point name module)
  configure_file(scripts/entry_point.in ${PROJECT_BINARY_DIR}/bin/${name} @ONLY)
  install(PROGRAMS ${PROJECT_BINARY_DIR}/bin/${name} DESTINATION lib/${PROJECT_NAME})
endfunction()
foreach(node body_tracker hand_segmentation h3df gesture_classifier action_classifier
    reidentification teacher visualizer hri_bridge player one_process)
  entry_point(${node} nodes.${node})
endforeach()
entry_point(depth-recognition cli.main)
install(PROGRAMS ${PROJECT_BINARY_DIR}/bin/depth-recognition DESTINATION bin)

install(DIRECTORY launch config demo DESTINATION share/${PROJECT_NAME} PATTERN __pycache__ EXCLUDE)

ament_export_dependencies(rosidl_default_runtime)
ament_package()
