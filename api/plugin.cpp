// Makes a module of the public interface a component of the pipeline.

#include "include/stripunpack/plugin.hpp"

#include <algorithm>

#include "api/products.hpp"
#include "pipeline/plugin.hpp"

namespace stripunpack {
namespace {

class PublicParameters final : public api::Parameters {
 public:
  explicit PublicParameters(stripunpack::Parameters& parameters) : parameters_(parameters) {}

  void flag(const std::string& key, bool& value, const std::string& help) override {
    parameters_.flag(key, value, help);
  }
  void integer(const std::string& key, int& value, int least, int most, const std::string& help) override {
    parameters_.integer(key, value, least, most, help);
  }
  void real(const std::string& key, float& value, float least, float most, const std::string& help) override {
    parameters_.real(key, value, least, most, help);
  }
  void text(const std::string& key, std::string& value, const std::string& help) override {
    parameters_.text(key, value, help);
  }

 private:
  stripunpack::Parameters& parameters_;
};

class PublicBatch final : public api::Batch {
 public:
  PublicBatch(stripunpack::Batch& batch, const ResultInput& input)
      : stream_(batch.stream()), events_(batch.events.size()), input_(input.read(batch)), place_(input.place()) {
    std::ranges::transform(batch.events, events_.begin(), to_api);
  }

  std::span<const api::EventId> events() const override { return events_; }
  const api::Result& input() const override { return input_; }
  api::Memory memory() const override { return memory_of(place_); }
  void* allocate(api::Memory memory, std::size_t bytes) override {
    if (memory == api::Memory::host) return host_.emplace_back(make_host_unique<std::byte[]>(bytes, stream_)).get();
    return device_.emplace_back(make_device_unique<std::byte[]>(bytes, stream_)).get();
  }

 private:
  Stream stream_;
  std::vector<api::EventId> events_;
  api::Result input_;
  Place place_;
  std::vector<host_ptr<std::byte[]>> host_;
  std::vector<device_ptr<std::byte[]>> device_;
};

/// Travels with a batch, as a product, from `acquire` to its turn to be written.
struct Pending {
  static constexpr const char* name = "results of its own";
  std::unique_ptr<PublicBatch> batch;
  api::Module::Produce produce;

  static bool is_on_host() { return true; }
  static void start_fetch(const Stream& /*stream*/) {}
  static void continue_fetch(const Stream& /*stream*/) {}
};

/// It acquires as a producer, on every stream, and produces as a writer, in input order.
// NOLINTNEXTLINE(misc-multiple-inheritance): both are interfaces without data
class PublicModule final : public Producer, public Writer {
 public:
  explicit PublicModule(std::unique_ptr<api::Module> module) : module_(std::move(module)) {}

  void declare(Parameters& parameters) override {
    parameters.text("input", producer_, "the module whose products are read");
    PublicParameters own(parameters);
    module_->declare(own);
  }

  void start(Job& job) override {
    const bool on_gpu = module_->has_kernels() && job.context().has_gpu();
    input_.emplace(job, "input", producer_, on_gpu ? Place::device : Place::host);
    pending_ = job.produces<Pending>();
    module_->start();
  }

  std::unique_ptr<Module> make_module(const Stream& /*stream*/) override { return std::make_unique<Instance>(*this); }

  void write(Batch& batch) override {
    if (const auto& produce = batch.get(pending_).produce) produce();
  }

  void finish(Report& report) override {
    for (const auto& [what, count] : module_->finish(report.job_has_failed)) report.add(what, count);
  }

 private:
  class Instance final : public Module {
   public:
    explicit Instance(PublicModule& shared) : shared_(shared) {}

    void acquire(Batch& batch) override {
      batch.put(shared_.pending_, {std::make_unique<PublicBatch>(batch, *shared_.input_)});
      Pending& pending = batch.get(shared_.pending_);
      pending.produce = shared_.module_->acquire(*pending.batch);
    }

   private:
    PublicModule& shared_;
  };

  std::unique_ptr<api::Module> module_;
  std::string producer_;
  std::optional<ResultInput> input_;
  Token<Pending> pending_;
};

}  // namespace

void api::add_module(Plugin& plugin, const std::string& type, const std::string& help,
                     const std::function<std::unique_ptr<Module>()>& make) {
  plugin.types.push_back(
      {type, help, [make]() -> std::unique_ptr<Producer> { return std::make_unique<PublicModule>(make()); }});
}

}  // namespace stripunpack
