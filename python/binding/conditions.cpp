#include "python/binding/conditions.hpp"

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>

#include "api/conditions.hpp"
#include "io/conditions/provenance.hpp"
#include "python/binding/gil.hpp"
#include "python/binding/numpy.hpp"

namespace stripunpack::python {
namespace {

using State = api::Conditions::State;

/// `cabling` has the FED, channel, detid and pair of each row in turn.
api::Conditions from_arrays(const api::Context& context, bool is_region, const Given<std::uint32_t>& cabling,
                            const Given<float>& noise, const Given<float>& gain, const Given<std::uint8_t>& bad,
                            const Given<std::uint16_t>& pedestals, const Given<std::uint32_t>& bad_modules) {
  const WithoutGil released;
  std::vector<api::Tables::Connection> connections;
  for (std::size_t i = 0; i + 4 <= cabling.size(); i += 4)
    connections.push_back({cabling(i), cabling(i + 1), cabling(i + 2), cabling(i + 3)});
  const api::Tables tables{connections,  span_of(noise),     span_of(gain),
                           span_of(bad), span_of(pedestals), span_of(bad_modules)};
  return is_region ? State::restore_region(context, tables) : api::Conditions(context, tables);
}

nb::dict to_arrays(const api::Conditions& conditions) {
  const ConditionsTables& tables = State::of(conditions)->tables;
  const auto cabling = [&](auto member) {
    std::vector<std::uint32_t> values(tables.connections.size());
    std::ranges::transform(tables.connections, values.begin(), member);
    return to_numpy(std::move(values));
  };
  nb::dict arrays;
  arrays["fed"] = cabling(&Connection::fed);
  arrays["channel"] = cabling(&Connection::channel);
  arrays["detid"] = cabling(&Connection::detid);
  arrays["pair"] = cabling(&Connection::pair);
  arrays["noise"] = to_numpy(tables.noise);
  arrays["gain"] = to_numpy(tables.gain);
  arrays["bad"] = to_numpy(tables.bad);
  arrays["pedestal"] = to_numpy(tables.pedestals);
  arrays["bad_modules"] = to_numpy(tables.bad_modules);
  return arrays;
}

void save(const api::Conditions& conditions, const Provenance& provenance, const std::filesystem::path& path,
          bool force, const std::vector<std::filesystem::path>& inputs) {
  require_other_file(path, std::vector<std::string>(inputs.begin(), inputs.end()), "an input");
  PendingFile output(path, OutputFormat::hdf5, force);
  write_hdf5_conditions(State::of(conditions)->tables, provenance, output);
}

}  // namespace

void bind_provenance(nb::module_& module) {
  using Runs = std::optional<std::pair<std::uint32_t, std::uint32_t>>;
  using Pickled = std::pair<nb::bytes, Runs>;
  nb::class_<Provenance>(module, "Provenance")
      .def(nb::init<>())
      .def_static("read", [](const std::filesystem::path& path) { return read_provenance(path); })
      .def("require_run", [](const Provenance& self, std::uint32_t run,
                             const std::filesystem::path& file) { self.require_run(run, file); })
      .def("__getstate__",
           [](const Provenance& self) {
             return Pickled{nb::bytes(self.sources.data(), self.sources.size()),
                            self.runs ? Runs({self.runs->first, self.runs->last}) : Runs()};
           })
      .def("__setstate__", [](Provenance* self, const Pickled& pickled) {
        const auto& [sources, runs] = pickled;
        new (self) Provenance{.sources = {sources.c_str(), sources.size()}};
        if (runs) self->runs = {runs->first, runs->second};
      });
}

void bind_tables(nb::class_<api::Conditions>& conditions) {
  conditions.def_static("from_arrays", from_arrays)
      .def("to_arrays", to_arrays)
      .def("is_region", [](const api::Conditions& self) { return State::of(self)->is_region; })
      .def("save", save, nb::call_guard<WithoutGil>());
}

}  // namespace stripunpack::python
