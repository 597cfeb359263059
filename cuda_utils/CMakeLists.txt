stripunpack_core_part(cuda_utils
  SOURCES context.cpp copy.cpp lender.cpp pool.cpp timeline.cpp trace.cpp
  CUDA_SOURCES bus.cu cuda_stream.cu event.cpp gpu.cu host_registration.cpp kernel_attributes.cpp kernel_graphs.cpp push.cu
    narrowed_offsets.cu pinned_memory.cpp texture.cpp
  USES support LIBRARIES ${CMAKE_DL_LIBS})
target_compile_definitions(stripunpack_cuda_utils PUBLIC STRIPUNPACK_WITH_CUDA=$<BOOL:${with_cuda}>)
target_link_libraries(stripunpack_cuda_utils PUBLIC $<TARGET_NAME_IF_EXISTS:CUDA::cudart>)
