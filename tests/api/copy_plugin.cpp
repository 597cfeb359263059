// A plugin with only the installed interface, which works in whatever memory its job has. It passes on a copy of its
// input's clusters, and adds up the raw bytes and the noise that it sees.

#include <stripunpack/plugin.hpp>

#include <cmath>
#include <cstring>
#include <numeric>

#if STRIPUNPACK_WITH_CUDA
#include <cuda_runtime.h>
#endif

namespace {

namespace api = stripunpack::api;

template <class T>
void copy(T* to, const T* from, std::size_t count, [[maybe_unused]] const api::Batch& batch) {
#if STRIPUNPACK_WITH_CUDA
  if (batch.memory() == api::Memory::device) {
    cudaMemcpyAsync(to, from, count * sizeof(T), cudaMemcpyDefault, batch.input().stream());
    cudaStreamSynchronize(batch.input().stream());
    return;
  }
#endif
  std::memcpy(to, from, count * sizeof(T));
}

template <class T>
std::vector<T> read(const T* from, std::size_t count, const api::Batch& batch) {
  std::vector<T> values(count);
  copy(values.data(), from, count, batch);
  return values;
}

class CopyClusters final : public api::Module {
 public:
  void declare(api::Parameters& parameters) override {
    parameters.integer("extra", extra_, 0, 9, "clusters to claim besides");
    parameters.flag("puts", puts_, "whether to put any");
  }
  bool has_kernels() const override { return true; }
  bool makes_clusters() const override { return true; }

  Produce acquire(api::Batch& batch) override {
    if (!puts_) return {};
    const api::Clusters from = batch.input().clusters(batch.memory());
    const std::size_t modules = batch.events().size() * from.layout.modules;
    const std::uint32_t clusters = read(from.module_offsets + modules, 1, batch)[0];
    const std::uint32_t amplitudes = read(from.amplitude_offsets + clusters, 1, batch)[0];
    const api::NewClusters to = batch.put_clusters(clusters + 7, amplitudes + 7);
    copy(to.totals, std::vector{clusters + extra_, amplitudes}.data(), 2, batch);
    copy(to.module_offsets, from.module_offsets, modules + 1, batch);
    copy(to.first_strip, from.first_strip, clusters, batch);
    copy(to.amplitude_offsets, from.amplitude_offsets, clusters + 1, batch);
    copy(to.amplitudes, from.amplitudes, amplitudes, batch);

    std::uint64_t byte_sum = 0;
    for (std::size_t event = 0; event < batch.events().size(); ++event) {
      const std::vector<std::uint32_t> places = read(batch.raw(event).places, 2 * 440, batch);
      const api::RawFeds raw{places.data(), batch.raw(event).bytes};
      for (std::uint32_t fed = 50; fed < 490; ++fed) {
        if (!raw.has(fed)) continue;
        const std::vector<std::uint8_t> bytes = read(raw.data(fed), raw.size(fed), batch);
        byte_sum += std::accumulate(bytes.begin(), bytes.end(), std::uint64_t{0});
      }
    }
    const float noise = read(batch.calibrations().noise, 1, batch)[0];
    return [=, this] {
      counts_["sum of bytes"] += byte_sum;
      counts_["first noise, times 1000"] = std::lround(1000 * std::fabs(noise));
    };
  }

  Counts finish(bool /*job_has_failed*/) override { return counts_; }

 private:
  int extra_ = 0;
  bool puts_ = true;
  Counts counts_;
};

void describe(stripunpack::Plugin& plugin) {
  api::add_module(plugin, "copy_clusters", "", [] { return std::make_unique<CopyClusters>(); });
}

}  // namespace

STRIPUNPACK_PLUGIN(describe)
