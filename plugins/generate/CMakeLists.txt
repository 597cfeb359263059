stripunpack_plugin(generate
  SOURCES damage.cpp detector.cpp module.cpp pack_channel.cpp pack_fed.cpp simulator.cpp)
