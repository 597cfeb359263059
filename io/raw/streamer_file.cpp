#include <fmt/core.h>
#include <isa-l/igzip_lib.h>
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>

#include <algorithm>

#include "io/raw/edm_objects.hpp"
#include "io/raw/formats.hpp"

namespace stripunpack {
namespace {

using Bytes = std::span<const std::uint8_t>;

constexpr std::uint8_t init_code = 1;
constexpr std::uint8_t event_code = 2;
constexpr std::uint8_t padding_byte = 0xFF;
constexpr std::uint8_t protocol = 11;
/// A message begins with its code and its size. The protocol comes next.
constexpr std::size_t prefix_bytes = 5;

/// Decompresses zstd after `ZS`, xz after `XZ`, or else zlib. Returns whether that fills `inflated` exactly.
bool inflate_body(Bytes body, std::span<std::uint8_t> inflated) {
  constexpr std::size_t tag_bytes = 4;
  const auto has_tag = [&](std::uint8_t first, std::uint8_t second) {
    return body.size() >= tag_bytes && body[0] == first && body[1] == second;
  };
  if (has_tag('Z', 'S')) {
    const auto frame = body.subspan(tag_bytes);
    return ZSTD_decompress(inflated.data(), inflated.size(), frame.data(), frame.size()) == inflated.size();
  }
  if (has_tag('X', 'Z')) {
    std::uint64_t most_memory = 128U << 20U;  // twice what the highest level needs
    std::size_t read = tag_bytes;
    std::size_t written = 0;
    return lzma_stream_buffer_decode(&most_memory, 0, nullptr, body.data(), &read, body.size(), inflated.data(),
                                     &written, inflated.size()) == LZMA_OK &&
           written == inflated.size();
  }
  uLongf written = inflated.size();
  return uncompress(inflated.data(), &written, body.data(), body.size()) == Z_OK && written == inflated.size();
}

std::string_view text_of(Bytes bytes) { return {reinterpret_cast<const char*>(bytes.data()), bytes.size()}; }

/// Steps over the tag of a pointer, which names the class or refers to an earlier place in the `body` that does.
std::string_view read_class(ObjectReader& pointer, Bytes body) {
  constexpr std::uint32_t new_class = 0xFFFFFFFF;
  constexpr std::uint32_t known_class = 0x80000000;
  const auto name_at = [](Bytes bytes) { return text_of(bytes).substr(0, text_of(bytes).find('\0')); };
  const auto tag = pointer.number<std::uint32_t>();
  if (tag == new_class) {
    const std::string_view name = name_at(pointer.rest());
    pointer.bytes(name.size() + 1);
    return name;
  }
  const std::size_t name_offset = std::size_t{tag & ~known_class} - 2 + sizeof tag;
  if (tag < known_class || name_offset > body.size()) pointer.fail("a pointer refers to no class");
  constexpr std::size_t longest_of_interest = 256;
  return name_at(body.subspan(name_offset, std::min(longest_of_interest, body.size() - name_offset)));
}

/// The FED collections in the body of an event.
struct BodyContents {
  bool is_simulated = false;
  bool has_newer_product = false;
  std::vector<edm::InputTag> tags;
  /// For each tag its `edm::Wrapper`, or no bytes if this event lacks the product.
  std::vector<ObjectReader> wrappers;

  /// Nothing if this event lacks the collection.
  std::optional<ObjectReader> wrapper_of(const std::optional<edm::InputTag>& tag) const {
    const std::size_t index = std::ranges::find(tags, tag) - tags.begin();
    return index == tags.size() || wrappers[index].rest().empty() ? std::nullopt : std::optional(wrappers[index]);
  }
};

BodyContents find_collections(Bytes body, std::string_view place) {
  ObjectReader pointer = ObjectReader(body, place).counted();
  if (read_class(pointer, body) != "edm::SendEvent") pointer.fail("the body is no edm::SendEvent");
  ObjectReader members = pointer.counted();
  const std::uint16_t version = edm::read_version(members, "edm::SendEvent", {10, 11});
  ObjectReader auxiliary = members.counted();
  edm::read_version(auxiliary, "edm::EventAuxiliary", {10, 11});
  BodyContents contents{.is_simulated = edm::read_auxiliary(auxiliary).is_simulated};
  for (int skipped = 0; skipped < (version == 10 ? 3 : 5); ++skipped) members.counted();

  // All products come first, and then all their descriptions.
  ObjectReader products = members.object();
  // The products are the last object. Version 11 ends with the checksum of the metadata.
  if (members.rest().size() != (version == 10 ? 0 : 4)) throw edm::UnknownLayout(place, "edm::SendEvent");
  edm::read_version(products, "edm::StreamedProduct", {10, 11, 12, 13});
  const auto count = products.number<std::uint32_t>();
  ObjectReader descriptions = products;
  for (std::uint32_t i = 0; i < count; ++i) descriptions.counted();
  for (std::uint32_t i = 0; i < count; ++i) {
    ObjectReader product = products.counted();
    ObjectReader description = descriptions.counted();
    const bool is_missing = product.rest().empty();
    const std::string_view name = is_missing ? text_of(description.rest()) : read_class(product, body);
    contents.has_newer_product |= name == "edm::Wrapper<RawDataBuffer>";
    if (is_missing ? name.find("\24FEDRawDataCollection") == std::string_view::npos
                   : name != "edm::Wrapper<FEDRawDataCollection>")
      continue;
    read_class(description, body);
    ObjectReader fields = description.counted();
    edm::read_version(fields, "edm::BranchDescription", {10, 11, 12, 13});
    fields.number<std::uint32_t>();  // the type of branch
    contents.tags.push_back({.label = fields.object().text(), .process = fields.object().text()});
    contents.wrappers.push_back(product);
  }
  return contents;
}

edm::FedSlots unwrap(ObjectReader wrapper) {
  ObjectReader members = wrapper.counted();
  const bool has_flag_first = edm::read_version(members, "edm::Wrapper", {0, 1, 2, 3, 4}) <= 3;
  members.counted();  // a base class
  if (has_flag_first) members.number<std::uint8_t>();
  return edm::open_collection(members);
}

struct EventMessage {
  std::string place;
  EventId id;
  std::uint32_t checksum;
  std::size_t stored_bytes;
  /// 0 if the body is not compressed.
  std::size_t inflated_bytes;
  ByteSource::DeferredRead stored;

  std::size_t body_bytes() const { return inflated_bytes == 0 ? stored_bytes : inflated_bytes; }

  /// Returns the body, with its checksum verified and decompressed.
  Bytes read(std::span<std::uint8_t> room) const {
    std::vector<std::uint8_t> compressed(inflated_bytes == 0 ? 0 : stored_bytes);
    const Bytes bytes = stored(inflated_bytes == 0 ? room : compressed);
    if (isal_adler32(1, bytes.data(), bytes.size()) != checksum) throw FileError(place + ": the checksum is wrong");
    if (inflated_bytes != 0 && !inflate_body(bytes, room.first(inflated_bytes)))
      throw FileError(fmt::format("{}: the body does not inflate to its stated {} bytes", place, inflated_bytes));
    return room.first(body_bytes());
  }
};

/// CMSSW's streamer files (`.dat`) of protocol 11. Checksums are verified.
class StreamerFile final : public EventFile {
 public:
  StreamerFile(ByteSource source, ReadOptions options) : source_(std::move(source)), options_(std::move(options)) {
    const Bytes start = source_.peek(0, prefix_bytes + 1);
    if (!start.empty() && start[0] != init_code) source_.fail(0, "a streamer file must begin with an INIT message");
    if (start.size() > prefix_bytes && start.back() != protocol)
      source_.fail(prefix_bytes,
                   fmt::format("the streamer protocol is {}; this program reads {}", start.back(), protocol));
  }

  std::optional<StoredEvent> next() override {
    const std::optional<EventMessage> message = next_event_message();
    if (!message) return std::nullopt;
    if (!is_layout_known_) examine(*message);
    const auto read = [message = *message, tag = tag_](std::span<std::uint8_t> room) {
      const auto wrapper = find_collections(message.read(room.subspan(headroom)), message.place).wrapper_of(tag);
      return wrapper ? EventData{edm::read_feds(unwrap(*wrapper))} : EventData{};
    };
    return StoredEvent{message->id, headroom + message->body_bytes(), read, false, is_simulated_};
  }

  std::string describe() const override { return tag_ ? "streamer, collection " + tag_->text() : "streamer"; }

 private:
  std::optional<EventMessage> next_event_message() {
    for (skip_padding(); source_.has(offset_, 1); skip_padding()) {
      const std::uint64_t offset = offset_;
      const Bytes prefix = source_.peek(offset, prefix_bytes);
      if (prefix.size() < prefix_bytes) source_.fail(offset, "the file is cut short, inside a message header");
      const bool is_event = prefix[0] == event_code;
      if (prefix[0] == init_code) is_layout_known_ = false;  // files may have been joined, as by `cat`
      const auto bytes = load<std::uint32_t>(prefix, 1);
      if (bytes < prefix_bytes) source_.fail(offset, fmt::format("a message cannot have {} bytes", bytes));
      options_.check_size(bytes, [&] { return source_.place(offset); });
      if (!source_.has(offset, bytes))
        source_.fail(offset, fmt::format("the file is cut short, inside a message of {} bytes", bytes));
      offset_ += bytes;
      if (!is_event) {
        source_.take(offset, bytes);
      } else if (EventMessage message = read_event_header(offset, bytes); has_numbers(message.id)) {
        return message;  // 0:0:0 is the metadata record, which is no event
      }
    }
    return std::nullopt;
  }

  EventMessage read_event_header(std::uint64_t offset, std::uint32_t bytes) {
    std::uint64_t position = prefix_bytes;
    const auto field = [&]<class T>(T /*type*/) {
      if (position + sizeof(T) > bytes) source_.fail(offset, "an event header is longer than its message");
      position += sizeof(T);
      return load<T>(source_.peek(offset + position - sizeof(T), sizeof(T), 512), 0);
    };
    const auto word = [&] { return field(std::uint32_t{}); };
    const auto skip = [&](std::uint64_t count) { position += count; };

    if (const std::uint8_t found = field(std::uint8_t{}); found != protocol)
      source_.fail(offset,
                   fmt::format("an event has the streamer protocol {}; this program reads {}", found, protocol));
    EventMessage message{.place = source_.place(offset)};
    message.id.run = word();
    message.id.event = field(std::uint64_t{});
    message.id.lumi = word();
    message.inflated_bytes = word();
    options_.check_size(message.inflated_bytes, [&] { return message.place; });
    skip(8);                                // the output module, and its dropped events
    skip((std::uint64_t{word()} + 7) / 8);  // L1 bits
    skip((std::uint64_t{word()} + 3) / 4);  // HLT bits
    message.checksum = word();
    skip(field(std::uint8_t{}));  // the host
    message.stored_bytes = word();
    if (position + message.stored_bytes > bytes) source_.fail(offset, "an event's body is longer than its message");
    message.stored = source_.take(offset + position, message.stored_bytes);
    return message;
  }

  // Since CMSSW 13_0, any number of these bytes may follow a message.
  void skip_padding() {
    constexpr std::size_t step = 4096;
    while (source_.has(offset_, 1) && source_.peek(offset_, 1, prefix_bytes)[0] == padding_byte) {
      const Bytes bytes = source_.peek(offset_, step);
      const std::size_t count =
          std::ranges::find_if(bytes, [](std::uint8_t byte) { return byte != padding_byte; }) - bytes.begin();
      source_.take(offset_, count);
      offset_ += count;
    }
  }

  void examine(const EventMessage& message) {
    std::vector<std::uint8_t> room(message.body_bytes());
    Bytes body;
    try {
      body = message.read(room);
    } catch (const FileError&) {
      return;  // The damage is reported when the event is read, and a later event is examined.
    }
    const std::string& place = message.place;
    const BodyContents contents =
        edm::require_known_layout(place, "edm::SendEvent", [&] { return find_collections(body, place); });
    tag_ = edm::choose_collection(contents.tags, options_.label, source_.name(), contents.has_newer_product);
    is_simulated_ = contents.is_simulated;
    if (const auto wrapper = contents.wrapper_of(tag_)) {
      edm::require_known_layout(place, "FEDRawDataCollection", [&] { unwrap(*wrapper); });
      is_layout_known_ = true;
    }
  }

  ByteSource source_;
  ReadOptions options_;
  std::uint64_t offset_ = 0;
  /// The first event that can be read sets these.
  std::optional<edm::InputTag> tag_;
  bool is_simulated_ = false;
  /// The first event that has the collection sets this.
  bool is_layout_known_ = false;
};

}  // namespace

// Other protocols count as streamer files too, so that the error can name the protocol.
bool is_streamer_file(ByteSource& source) {
  const Bytes start = source.peek(0, prefix_bytes + 1);
  return start.size() > prefix_bytes && start[0] == init_code && start.back() > 0 && start.back() <= 2 * protocol;
}

std::unique_ptr<EventFile> open_streamer_file(ByteSource source, const ReadOptions& options) {
  return std::make_unique<StreamerFile>(std::move(source), options);
}

}  // namespace stripunpack
