#include <numeric>

#include "tests/api/hosting.hpp"

namespace stripunpack::testing {
namespace {

class Measuring : public OnBackend {
 protected:
  /// Pinned memory serves as device memory too. It has one more value, which must stay as it is.
  template <class T>
  host_ptr<T[]> buffer(std::size_t count) const {
    auto values = make_host_unique<T[]>(count + 1, stream());
    std::ranges::fill(span_of(values), 7);
    return values;
  }

  /// The clusters stay on the device, if there is one.
  api::Result process(std::span<const std::span<const api::Fed>> events) const {
    const api::Context context({.backend = std::string(name_of(backend()))});
    conditions_ = host_conditions(context);
    api::Request request{.conditions = conditions_};
    if (context.has_gpu()) request.stream = stream().handle();
    return api::Processor(context, trigger_chain).process(events, request);
  }

 private:
  mutable std::optional<api::Conditions> conditions_;
};
STRIPUNPACK_TEST_ON(Measuring, Backend::cpu, Backend::cuda);

TEST_P(Measuring, EachEventOfACallIsCountedAndFillsTheCallersBuffers) {
  const HostEvent first(0);
  const HostEvent last(1);
  const std::vector<std::span<const api::Fed>> events{first.feds, {}, last.feds};
  const api::Result result = process(events);
  for (std::size_t event = 0; event < events.size(); ++event) {
    const ClusterMap expected = events[event].empty() ? ClusterMap{} : expected_clusters(events[event]);
    const std::uint32_t count = result.cluster_count(event);
    ASSERT_EQ(count, expected.size());
    const auto detid = buffer<std::uint32_t>(count);
    const auto size = buffer<std::uint16_t>(count);
    const auto charge = buffer<std::uint32_t>(count);
    const auto barycenter = buffer<float>(count);
    result.measure_clusters({.capacity = count, .detid = detid.get(), .barycenter = barycenter.get()}, event);
    result.measure_clusters({.capacity = count + 1, .size = size.get(), .charge = charge.get()}, event);
    stream().synchronize();
    std::size_t i = 0;
    for (const auto& [place, amplitudes] : expected) {
      const unsigned sum = std::accumulate(amplitudes.begin(), amplitudes.end(), 0U);
      double moment = 0;
      for (std::size_t k = 0; k < amplitudes.size(); ++k) moment += amplitudes[k] * (place.second + k + 0.5);
      ASSERT_EQ(std::tuple(detid[i], size[i], charge[i]), std::tuple(place.first, amplitudes.size(), sum));
      ASSERT_FLOAT_EQ(barycenter[i++], moment / sum);
    }
    EXPECT_EQ(std::tuple(detid[count], size[count], charge[count], barycenter[count]), std::tuple(7U, 7, 7U, 7.0F));
  }
}

TEST_P(Measuring, SmallBuffersAndMissingEventsAreRefused) {
  const HostEvent event(0);
  const api::Result result = process(std::vector<std::span<const api::Fed>>{event.feds});
  const std::uint32_t count = result.cluster_count();
  EXPECT_EQ(count, expected_clusters(event.feds).size());
  EXPECT_THAT([&] { result.measure_clusters({count - 1}); }, fails_with<ConfigError>("have room for"));
  EXPECT_THAT([&] { result.cluster_count(1); }, fails_with<ConfigError>("event 1 is wanted"));
  EXPECT_THAT([&] { result.measure_clusters({count}, 1); }, fails_with<ConfigError>("event 1 is wanted"));
}

}  // namespace
}  // namespace stripunpack::testing
