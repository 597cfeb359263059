#pragma once

#include <memory>
#include <span>
#include <string>

#include "io/raw/event_file.hpp"
#include "plugins/unpack/unpack_config.hpp"

namespace stripunpack {

/// Prints what a file holds. Its memory does not grow with the events.
class Listing {
 public:
  virtual ~Listing() = default;
  /// `decoded` is the FED whose headers are wanted, or null.
  virtual void add(const EventId& id, std::span<const FedData> feds, const FedData* decoded) = 0;
  /// `error` is the first damage that was found, or empty.
  virtual void finish(const std::string& file, const std::string& format, const std::string& error) = 0;
};

/// `checks` are made on the FED that is decoded.
std::unique_ptr<Listing> make_text_listing(bool with_each_fed, const UnpackConfig& checks);
std::unique_ptr<Listing> make_json_listing(const UnpackConfig& checks);

}  // namespace stripunpack
