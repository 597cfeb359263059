#pragma once

#include "io/raw/byte_source.hpp"
#include "io/raw/event_file.hpp"

// The formats among which `open_event_file` chooses. Each has a source file of its own.

namespace stripunpack {

bool is_frd_file(ByteSource& source);
bool is_streamer_file(ByteSource& source);
bool is_toy_file(ByteSource& source);

std::unique_ptr<EventFile> open_frd_file(ByteSource source, const ReadOptions& options);
std::unique_ptr<EventFile> open_streamer_file(ByteSource source, const ReadOptions& options);
std::unique_ptr<EventFile> open_toy_file(ByteSource source, const ReadOptions& options);
std::unique_ptr<EventFile> open_edm_file(const std::string& path, const ReadOptions& options);

inline constexpr std::uint64_t toy_event_marker = ~std::uint64_t{0};

}  // namespace stripunpack
