target_sources(stripunpack_core PRIVATE context.cpp copy.cpp pool.cpp timeline.cpp trace.cpp)
if(with_cuda)
  target_sources(stripunpack_core PRIVATE
    bus.cu event.cpp gpu.cu host_registration.cpp kernel_attributes.cpp narrowed_offsets.cu texture.cpp)
endif()
