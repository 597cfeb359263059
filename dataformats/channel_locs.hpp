#pragma once

#include <cstddef>
#include <cstdint>

#include "dataformats/channel_kind.hpp"
#include "dataformats/fed_layout.hpp"
#include "dataformats/product.hpp"

namespace stripunpack {

/// Where a checked channel's values are, and how to read them. All zero if it gives none.
///
/// It is one 8-byte word rather than several columns, because it is written in FED order to rows in module order: each
/// column would cost another scattered store.
class alignas(8) ChannelPlace {
 public:
  ChannelPlace() = default;
  STRIPUNPACK_HD ChannelPlace(std::uint32_t position, std::uint32_t length, std::uint32_t digis, ChannelKind kind,
                              fed::Packing packing, std::uint32_t flip)
      : word_(Position::with(position) | Length::with(length) | Digis::with(digis) |
              Kind::with(static_cast<std::uint64_t>(kind)) | Packing::with(static_cast<std::uint64_t>(packing)) |
              WholeWordFlip::with(flip / 4)) {}

  /// The channel's data, after its header, are the bytes `(position() + i) ^ flip()` of the `RawEvent`.
  STRIPUNPACK_HD std::uint32_t position() const { return Position::of(word_); }
  STRIPUNPACK_HD std::uint32_t length() const { return Length::of(word_); }
  /// 7 or 3: the stream runs backwards through each word, or through each half of a word.
  STRIPUNPACK_HD std::uint32_t flip() const { return 3 + (4 * WholeWordFlip::of(word_)); }
  STRIPUNPACK_HD ChannelKind kind() const { return static_cast<ChannelKind>(Kind::of(word_)); }
  STRIPUNPACK_HD fed::Packing packing() const { return static_cast<fed::Packing>(Packing::of(word_)); }
  /// Only a scope channel can have more digis than the field holds.
  STRIPUNPACK_HD std::uint32_t digis() const { return kind() == ChannelKind::scope ? length() / 2 : Digis::of(word_); }

  /// Whether kind, packing and flip are the same.
  bool is_read_like(ChannelPlace other) const {
    return ((word_ ^ other.word_) & (Kind::mask | Packing::mask | WholeWordFlip::mask)) == 0;
  }
  bool operator==(const ChannelPlace&) const = default;

 private:
  using Position = fed::Field<0, 32>;
  using Length = fed::Field<32, 16>;
  using Digis = fed::Field<48, 9>;
  using Kind = fed::Field<57, 2>;
  using Packing = fed::Field<59, 3>;
  using WholeWordFlip = fed::Field<62, 1>;

  std::uint64_t word_ = 0;
};
static_assert(sizeof(ChannelPlace) == 8);

/// A row for each channel of each event: where its bytes are, how many, and where its output goes. FED id, FED channel
/// and detid are the columns of `cabling`, which are built once.
struct ChannelLocsView {
  static constexpr const char* name = "ChannelLocs";
  struct Shape {
    std::uint32_t events;
    std::uint32_t rows;  ///< of one event
  };

  Shape shape;
  CablingView cabling;
  Column<ChannelPlace> places;
  /// The running sum of the places' digis. The clusterizer stores no digis, and leaves this unwritten.
  Column<std::uint32_t> digi_offsets;

  template <class Visit>
  void for_each_column(Visit visit) {
    visit(places, std::size_t{shape.events} * shape.rows);
    visit(digi_offsets, (std::size_t{shape.events} * shape.rows) + 1);
  }
};

using ChannelLocs = Product<ChannelLocsView>;

}  // namespace stripunpack
