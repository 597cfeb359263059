// change_quality CONDITIONS [BACKEND]
//
// Times new conditions from tables, and from a change of the bad strips alone: of a few modules, and of all.

#include <fmt/core.h>
#include <stripunpack/embed.hpp>

#include <algorithm>
#include <chrono>
#include <random>

#include "io/conditions/read_conditions.hpp"

namespace stripunpack {
namespace {

template <class Work>
double milliseconds(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

/// Three short runs in each module, and every 25th module: more than the tracker has.
api::Quality random_quality(const std::vector<std::uint32_t>& detids, unsigned strips_seed, unsigned modules_seed) {
  std::mt19937 random(strips_seed);
  api::Quality quality;
  for (const std::uint32_t detid : detids) {
    for (int i = 0; i < 3; ++i) quality.bad_strips.emplace_back(detid, random() % 512, 1 + (random() % 3));
    if (random() % 25 == 0) quality.bad_modules.push_back(detid);
  }
  random.seed(modules_seed);
  for (int i = 0; i < 20; ++i) quality.bad_modules.push_back(detids[random() % detids.size()]);
  return quality;
}

void measure(const std::string& path, const std::string& backend) {
  const api::Context context({.backend = backend});
  const ConditionsTables tables = read_conditions(path);
  std::vector<api::Tables::Connection> connections;
  std::vector<std::uint32_t> detids;
  for (const Connection& row : tables.connections) {
    connections.emplace_back(row.fed, row.channel, row.detid, row.pair);
    if (row.pair == 0) detids.push_back(row.detid);
  }
  std::ranges::sort(detids);
  std::optional<api::Conditions> latest;
  const api::Tables given{connections, tables.noise, tables.gain, tables.bad, tables.pedestals};
  fmt::print("{} channels on {}; from tables: {:.1f} ms\n", connections.size(), context.backend(),
             milliseconds([&] { latest.emplace(context, given); }));
  for (const bool changes_all : {true, false}) {
    std::vector<double> times;
    for (unsigned seed = 1; seed <= 21; ++seed) {
      const api::Quality quality = random_quality(detids, changes_all ? seed : 21, seed);
      times.push_back(milliseconds([&] { latest = latest->with_quality(quality); }));
    }
    const double first = times.front();
    std::ranges::sort(times);
    fmt::print("{}: first {:.2f} ms, median {:.2f} ms, longest {:.2f} ms\n",
               changes_all ? "all is new" : "20 modules change", first, times[times.size() / 2], times.back());
  }
}

}  // namespace
}  // namespace stripunpack

int main(int count, char** words) try {
  if (count < 2) throw stripunpack::ConfigError("usage: change_quality CONDITIONS [BACKEND]");
  stripunpack::measure(words[1], count > 2 ? words[2] : "auto");
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
