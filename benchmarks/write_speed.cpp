// Times the `hdf5` writer alone, on one event's results again and again, against a plain write of as many bytes.
// The tables are laid out once, since in a job the streams do that in parallel.

#include <fmt/core.h>

#include <filesystem>
#include <limits>

#include "benchmarks/timing.hpp"
#include "pipeline/pipeline.hpp"
#include "support/log.hpp"
#include "support/output_file.hpp"

namespace stripunpack {
namespace {

constexpr int repeats = 400;
/// The best one counts.
constexpr int rounds = 7;

template <class Work>
double seconds_of(Work work) {
  const double start = bench::now();
  work();
  return bench::now() - start;
}

class Repeater final : public Module {
 public:
  Repeater(std::unique_ptr<Component> writer, double& seconds) : writer_(std::move(writer)), seconds_(seconds) {}

  void declare(Parameters& parameters) override { writer_->declare(parameters); }
  void start(Job& job) override { writer_->start(job); }
  ModuleInstance make_instance(const Stream& stream) override { return module().make_instance(stream); }
  void write(Batch& batch) override {
    for (int i = 0; i < repeats; ++i) seconds_ += seconds_of([&] { module().write(batch); });
  }
  void finish(Report& report) override {
    seconds_ += seconds_of([&] { writer_->finish(report); });
  }

 private:
  Module& module() { return dynamic_cast<Module&>(*writer_); }

  std::unique_ptr<Component> writer_;
  double& seconds_;
};

double time_writer(const std::string& events, const std::string& conditions, const std::string& product,
                   const std::string& path) {
  Registry registry;
  double seconds = 0;
  const auto make = registry.find("hdf5")->make;
  registry.add({"repeater", {{"repeater", "", [&] { return std::make_unique<Repeater>(make(), seconds); }}}});
  Config config;
  config.options.set("backend", "cpu");
  config.options.set("events", "1");
  config.replay({events});
  config.section("conditions").set("file", conditions);
  config.add_module(product, product == "digis" ? "unpack" : "cluster");
  config.add_module("out", "repeater").set("file", path);
  if (const Summary summary = Pipeline(config, registry).run(); !summary.error.empty()) throw FileError(summary.error);
  return seconds;
}

double time_plain_write(const std::string& path, std::uintmax_t bytes) {
  const std::string block(4U << 20U, 'x');
  return seconds_of([&] {
    OutputFile file(path, OutputFormat::hdf5, false);
    for (std::uintmax_t done = 0; done < bytes; done += block.size())
      file.write(block.data(), std::min(block.size(), bytes - done));
    file.commit();
  });
}

}  // namespace
}  // namespace stripunpack

int main(int count, char** arguments) try {
  using namespace stripunpack;
  if (count != 4) throw ConfigError("usage: write_speed EVENTS CONDITIONS SCRATCH_FILE");
  const std::string path = arguments[3];
  for (const std::string product : {"digis", "clusters"}) {
    double hdf5 = std::numeric_limits<double>::max();
    double plain = hdf5;
    std::uintmax_t bytes = 0;
    for (int round = 0; round < rounds; ++round) {
      hdf5 = std::min(hdf5, time_writer(arguments[1], arguments[2], product, path));
      bytes = std::filesystem::file_size(path);
      std::filesystem::remove(path);
      plain = std::min(plain, time_plain_write(path, bytes));
      std::filesystem::remove(path);
    }
    const double megabytes = static_cast<double>(bytes) / 1e6;
    fmt::print("{:<9}{:.0f} MB: hdf5 {:.0f} MB/s, plain {:.0f} MB/s, ratio {:.2f}\n", product, megabytes,
               megabytes / hdf5, megabytes / plain, plain / hdf5);
  }
} catch (const std::exception& error) {
  stripunpack::log::error(error.what());
  return 1;
}
