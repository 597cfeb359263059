stripunpack_plugin(unpack
  SOURCES
    fault_log.cpp fault_tally.cpp module.cpp unpacker.cpp
    cpu/crc.cpp cpu/decode.cpp cpu/decode_channels.cpp cpu/locate.cpp cpu/plain_channels.cpp
    reference/buffer.cpp reference/channel.cpp reference/unpack.cpp
  CUDA_SOURCES cuda/decode.cu cuda/locate.cu cuda/scan_digis.cu
  USES conditions
  LIBRARIES hwy::hwy)
