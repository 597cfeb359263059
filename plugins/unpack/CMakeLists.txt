stripunpack_plugin(unpack
  SOURCES
    cabling_fit.cpp fault_tally.cpp module.cpp reading_module.cpp unpacker.cpp
    cpu/crc.cpp cpu/decode.cpp cpu/decode_channels.cpp cpu/locate.cpp cpu/payload.cpp cpu/plain_channels.cpp
    reference/buffer.cpp reference/channel.cpp reference/unpack.cpp
  CUDA_SOURCES cuda/decode.cu cuda/locate.cu cuda/scan_digis.cu
  LIBRARIES hwy::hwy)
