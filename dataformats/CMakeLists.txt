stripunpack_core_part(dataformats
  SOURCES
    bad_strips.cpp cabling.cpp channel_filter.cpp cluster_pairs.cpp compare.cpp conditions.cpp conditions_tables.cpp
    description.cpp fed_buffers.cpp measure_clusters.cpp plausible_conditions.cpp products.cpp raw_event_builder.cpp reason.cpp
  CUDA_SOURCES cluster_tables.cu flag_strips.cu measure_on_device.cu
  USES cuda_utils LIBRARIES hwy::hwy)
