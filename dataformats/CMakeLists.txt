target_sources(stripunpack_core PRIVATE cabling.cpp conditions.cpp conditions_tables.cpp fed_buffers.cpp
  plausible_conditions.cpp raw_event_builder.cpp reason.cpp)
