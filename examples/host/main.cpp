// host print FILE CONDITIONS [PRESET [BACKEND]]     prints `event detid first_strip amplitudes` for each cluster
// host time FILE CONDITIONS [EVENTS_PER_CALL]       measures the rate from pageable buffers, with the hlt preset

#include <stripunpack/reader.hpp>

#include <algorithm>
#include <chrono>
#include <deque>
#include <iostream>
#include <string>

#include "host.hpp"

namespace {

constexpr std::size_t slots = 32;

/// Events as a framework has them: a pageable buffer for each FED.
class Events {
 public:
  /// Repeats the file until there are `least_bytes`, and `least_events`.
  explicit Events(const std::string& path, std::size_t least_bytes = 0, std::size_t least_events = 0) {
    do {
      api::Reader reader(path);
      while (const auto event = reader.next()) add(*event);
    } while (bytes_ != 0 && (bytes_ < least_bytes || views_.size() < least_events));
  }

  std::span<const std::span<const api::Fed>> all() const { return views_; }
  double mean_bytes() const { return static_cast<double>(bytes_) / views_.size(); }

 private:
  void add(const api::Event& event) {
    std::vector<api::Fed>& feds = feds_.emplace_back();
    for (const auto& [id, bytes] : event.feds) {
      feds.push_back({id, buffers_.emplace_back(bytes.begin(), bytes.end())});
      bytes_ += bytes.size();
    }
    views_.emplace_back(feds);
  }

  std::deque<std::vector<std::uint8_t>> buffers_;
  std::deque<std::vector<api::Fed>> feds_;
  std::vector<std::span<const api::Fed>> views_;
  std::size_t bytes_ = 0;
};

std::string lines_of(std::size_t event, const api::Clusters& clusters) {
  std::string text;
  for (std::uint32_t module = 0; module < clusters.layout.modules; ++module) {
    const std::string start = std::to_string(event) + ' ' + std::to_string(clusters.layout.detid(module)) + ' ';
    for (auto cluster = clusters.module_offsets[module]; cluster < clusters.module_offsets[module + 1]; ++cluster) {
      text += start + std::to_string(clusters.first_strip[cluster]) + ' ';
      for (auto i = clusters.amplitude_offsets[cluster]; i < clusters.amplitude_offsets[cluster + 1]; ++i) {
        text += std::to_string(clusters.amplitudes[i]) + ',';
      }
      text.back() = '\n';
    }
  }
  return text;
}

std::size_t print(const std::string& file, const std::string& conditions, const std::string& preset,
                  const std::string& backend) {
  const api::Context context({.backend = backend});
  Host host(context, {.cluster = api::Settings{{"preset", preset}}}, slots);
  const Events events(file);
  std::vector<std::string> texts(events.all().size());
  const std::size_t failures = host.run(
      texts.size(), {.conditions = api::Conditions(context, conditions), .copy_to_host = true},
      [&](std::size_t call) { return events.all().subspan(call, 1); },
      [&](std::size_t call, const api::Result& result) {
        texts[call] = lines_of(call, result.clusters(api::Memory::host));
      });
  for (const std::string& text : texts) std::cout << text;
  return failures;
}

std::size_t time(const std::string& file, const std::string& conditions, std::size_t events_per_call) {
  const api::Context context;
  Host host(context, {.cluster = api::Settings{{"preset", "hlt"}}}, slots);
  const api::Request request{.conditions = api::Conditions(context, conditions)};
  // On a GPU, a lap goes many times through more events than any cache holds.
  const Events events(file, context.has_gpu() ? 256'000'000 : 0, events_per_call);
  const std::size_t distinct_calls = events_per_call == 0 ? 0 : events.all().size() / events_per_call;
  if (distinct_calls == 0) throw stripunpack::ConfigError("there are no events to time");
  const std::size_t calls = distinct_calls * (context.has_gpu() ? 20 : 1);

  std::size_t failures = 0;
  std::vector<double> rates;
  for (int lap = 0; lap < 7; ++lap) {
    const auto start = std::chrono::steady_clock::now();
    failures += host.run(
        calls, request,
        [&](std::size_t call) {
          return events.all().subspan(call % distinct_calls * events_per_call, events_per_call);
        },
        [](std::size_t, const api::Result&) {});
    const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
    if (lap >= 2) rates.push_back(calls * events_per_call / seconds.count());  // the first two warm up
  }
  std::ranges::sort(rates);
  const double median = rates[rates.size() / 2];
  std::cout << median << " events/s, " << median * events.mean_bytes() / 1e9 << " GB/s on " << context.backend()
            << '\n';
  return failures;
}

}  // namespace

int main(int count, char** words) try {
  const auto word = [&](int i, const char* fallback = "") { return std::string(i < count ? words[i] : fallback); };
  if (count >= 4 && word(1) == "print") return print(word(2), word(3), word(4, "hlt"), word(5, "auto")) == 0 ? 0 : 1;
  if (count >= 4 && word(1) == "time") return time(word(2), word(3), std::stoul(word(4, "1"))) == 0 ? 0 : 1;
  std::cerr << "usage: host print FILE CONDITIONS [PRESET [BACKEND]] | host time FILE CONDITIONS [EVENTS_PER_CALL]\n";
  return 2;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
