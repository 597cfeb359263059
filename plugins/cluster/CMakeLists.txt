stripunpack_plugin(cluster
  SOURCES
    clusterizer.cpp hybrid.cpp module.cpp
    cpu/candidates.cpp cpu/cluster.cpp cpu/select_live.cpp cpu/tile_digis.cpp
    reference/cluster.cpp reference/module_clusters.cpp reference/shots.cpp
  CUDA_SOURCES cuda/cluster.cu cuda/gather.cu
  USES suppress unpack
  LIBRARIES hwy::hwy)
