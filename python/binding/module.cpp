// stripunpack._core, which only the package itself uses. Its types are in _core.pyi.

#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "api/settings.hpp"
#include "dataformats/reason.hpp"
#include "engine/chains.hpp"
#include "io/root/root_io.hpp"
#include "pipeline/yaml.hpp"
#include "python/binding/arrays.hpp"
#include "python/binding/conditions.hpp"
#include "python/binding/gil.hpp"
#include "python/binding/measures.hpp"
#include "python/binding/numpy.hpp"
#include "python/binding/running.hpp"
#include "stripunpack/reader.hpp"
#include "support/log.hpp"
#include "support/output_file.hpp"
#include "support/process_local.hpp"

namespace stripunpack::python {
namespace {

using Path = std::filesystem::path;
using Bytes = Given<std::uint8_t>;
using Step = std::optional<api::Settings>;
using Released = nb::call_guard<WithoutGil>;

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  const auto raise = [](const char* name, const Error& error) {
    PyErr_SetObject(nb::module_::import_("stripunpack._errors").attr(name).ptr(),
                    nb::steal(PyUnicode_DecodeFSDefault(error.what())).ptr());
  };
  try {
    std::rethrow_exception(thrown);
  } catch (const ConfigError& error) {
    raise("ConfigError", error);
  } catch (const FileError& error) {
    raise("FileError", error);
  } catch (const DeviceError& error) {
    raise("DeviceError", error);
  }
}

nb::tuple to_tuple(const api::EventId& id) { return nb::make_tuple(id.index, id.run, id.lumi, id.event); }

nb::object to_arrays(api::Result result, std::optional<int> device) {
  return nb::cast(new Arrays(std::move(result), device), nb::rv_policy::take_ownership);
}

std::optional<nb::tuple> next_event(api::Reader& reader) {
  const std::optional<api::Event> event = without_gil([&] { return reader.next(); });
  if (!event) return std::nullopt;
  using Owner = decltype(event->bytes);
  const nb::capsule owner(new Owner(event->bytes), [](void* held) noexcept { delete static_cast<Owner*>(held); });
  const nb::dict feds;
  for (const auto& [id, bytes] : event->feds) {
    if (feds.contains(id)) continue;
    feds[nb::int_(id)] = nb::ndarray<nb::numpy, const std::uint8_t>(bytes.data(), {bytes.size()}, owner);
  }
  return nb::make_tuple(to_tuple(event->id), feds);
}

using Buffers = std::map<std::int64_t, Bytes>;

std::vector<api::Fed> feds_of(const Buffers& buffers) {
  std::vector<api::Fed> feds;
  feds.reserve(buffers.size());
  for (const auto& [id, bytes] : buffers) feds.push_back({id, {bytes.data(), bytes.size()}});
  return feds;
}

nb::object process(api::Processor& processor, const Buffers& buffers, std::optional<api::Conditions> conditions,
                   std::optional<int> device) {
  const std::vector<api::Fed> feds = feds_of(buffers);
  const auto run = [&] {
    return processor.process(feds, {.conditions = std::move(conditions), .copy_to_host = !device});
  };
  return to_arrays(without_gil(run), device);
}

struct PipelineRun {
  ProcessLocal<Running> running;
};

std::optional<nb::tuple> next_delivery(const PipelineRun& run) {
  if (run.running.get_deleter().is_forked())
    throw ConfigError("a pipeline that was started before a fork goes on only in the parent");
  Running& running = *run.running;
  do {
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
  } while (!without_gil([&] { return running.wait_for(std::chrono::milliseconds(50)); }));
  std::optional<Delivery> delivery = running.take();
  if (!delivery) return std::nullopt;
  nb::list ids;
  for (const EventId& id : delivery->events) ids.append(to_tuple(to_api(id)));
  return nb::make_tuple(
      ids, delivery->result ? to_arrays(*delivery->result, running.device()) : nb::cast(std::move(delivery->tables)),
      delivery->conditions ? std::optional(Calibrations{delivery->conditions}) : std::nullopt);
}

void set_chain(Config& config, const Step& unpack, const Step& cluster, const Step& approximate) {
  const auto settings = [](const Step& step) { return step ? std::optional(to_settings(*step)) : std::nullopt; };
  config.modules = build_chain({.unpack = settings(unpack),
                                .cluster = settings(cluster),
                                .approximate = settings(approximate),
                                .rebuild = settings(approximate)},
                               "the call", "");
}

void bind_events(nb::module_& module) {
  nb::class_<api::Context>(module, "Context")
      .def(
          "__init__",
          [](api::Context* self, std::string backend, int device) {
            new (self) api::Context({.backend = std::move(backend), .device = device});
          },
          Released())
      .def("backend", &api::Context::backend);

  nb::class_<api::Conditions> conditions(module, "Conditions");
  bind_tables(conditions);
  conditions.def(nb::init<const api::Context&, Path>(), Released())
      .def("calibrations",
           [](const api::Conditions& self) {
             const auto& state = api::Conditions::State::of(self);
             return Calibrations{{state, &state->conditions}};
           })
      .def("check_cabling", [](const api::Conditions& self, const Buffers& buffers, bool may_be_partial,
                               bool legacy) { return self.check_cabling(feds_of(buffers), may_be_partial, legacy); })
      .def(
          "only",
          [](const api::Conditions& self, std::vector<std::uint32_t> feds, std::vector<std::uint32_t> detids) {
            return self.only({std::move(feds), std::move(detids)});
          },
          Released());

  nb::class_<api::Reader>(module, "Reader")
      .def(
          "__init__",
          [](api::Reader* self, const std::vector<Path>& paths, const api::Settings& settings) {
            new (self) api::Reader(std::vector<std::string>(paths.begin(), paths.end()), settings);
          },
          Released())
      .def("next", next_event)
      .def("skip", &api::Reader::skip, Released());

  nb::class_<api::Processor>(module, "Processor")
      .def("__init__",
           [](api::Processor* self, const api::Context& context, Step unpack, Step cluster, Step suppress,
              const Step& approximate) {
             new (self) api::Processor(
                 context, {std::move(unpack), std::move(cluster), std::move(suppress), approximate, approximate});
           })
      .def("process", process);
}

void bind_results(nb::module_& module) {
  module.def("reason_name",
             [](std::uint8_t code) { return code < reason_count ? listed_name(static_cast<Reason>(code)) : ""; });
  nb::class_<BatchTable>(module, "BatchTable")
      .def("name", [](const BatchTable& self) { return self.maker().name(); })
      .def("columns", [](const BatchTable& self) { return self.maker().columns(); })
      .def("take", &BatchTable::take);
  nb::class_<Arrays>(module, "Arrays")
      .def("is_pinned", &Arrays::is_pinned)
      .def("layout", &Arrays::layout)
      .def("products", [](const Arrays& self) { return self.result().products(); })
      .def("column_names", &Arrays::column_names)
      .def("columns", &Arrays::columns, nb::arg(), nb::arg("only") = nb::none())
      .def("device_offsets", &Arrays::device_offsets)
      .def("measured", &Arrays::measured)
      .def("lost_modules", [](const Arrays& self) {
        std::map<std::uint32_t, std::string_view> lost;
        for (const auto& [detid, reason] : self.result().lost_modules()) lost[detid] = api::reason_name(reason);
        return lost;
      });
}

void bind_pipelines(nb::module_& module) {
  module.def("warn", log::warn);
  module.def("require_page_name", [](const Path& path) { require_output_name(path, OutputFormat::html); });

  nb::class_<Config>(module, "Config")
      .def_static("read", [](const Path& path) { return read_config(path); })
      .def_static("parse", parse_config)
      .def("assign", apply_assignment)
      .def("set_chain", set_chain)
      .def("to_yaml", to_yaml)
      .def("replay", [](Config& self, const std::vector<Path>& files) { self.replay({files.begin(), files.end()}); });

  nb::class_<PipelineRun>(module, "Running")
      .def(
          "__init__",
          [](PipelineRun* self, const Config& config, std::optional<std::string> name, bool batches, bool on_gpu,
             const std::optional<api::Conditions>& conditions) {
            const Wanted wanted{std::move(name), batches, on_gpu ? Place::device : Place::host};
            new (self) PipelineRun{ProcessLocal<Running>(new Running(config, wanted, conditions))};
          },
          Released())
      .def("next", next_delivery)
      .def("summary", [](const PipelineRun& self) { return self.running->summary(); })
      .def(
          "stop",
          [](const PipelineRun& self) {
            if (!self.running.get_deleter().is_forked()) self.running->stop();
          },
          Released());
}

}  // namespace
}  // namespace stripunpack::python

NB_MODULE(_core, module) {
  using namespace stripunpack::python;
  stripunpack::reserve_standard_streams();
  if (const nb::object program = nb::module_::import_("sys").attr("executable"); nb::bool_(program))
    stripunpack::offer_uproot_python(nb::cast<Path>(program));
  // Daemon threads keep their objects beyond the end of the interpreter.
  nb::set_leak_warnings(false);
  Py_AtExit([] {
    Running::stop_all();
    WithoutGil::wait_for_all();
  });
  nb::register_exception_translator(translate);
  bind_provenance(module);
  bind_events(module);
  bind_measures(module);
  bind_results(module);
  bind_pipelines(module);
}
