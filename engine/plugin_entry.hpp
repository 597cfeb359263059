#pragma once

// How the program finds what a plugin offers. Include <stripunpack/plugin.hpp>, which has the rest.

namespace stripunpack {

/// Raised whenever a plugin built before could no longer be loaded safely.
inline constexpr int plugin_interface_version = 2;

struct Plugin;

/// What a plugin's one exported function returns. This layout never changes, so the version can always be read.
struct PluginEntry {
  int interface_version;
  void (*describe)(Plugin&);
};

}  // namespace stripunpack

/// Makes a shared library a plugin. `describe` is a function that fills in a `Plugin`.
#define STRIPUNPACK_PLUGIN(describe)                                                                         \
  extern "C" __attribute__((visibility("default"))) const ::stripunpack::PluginEntry* stripunpack_plugin() { \
    static const ::stripunpack::PluginEntry entry{::stripunpack::plugin_interface_version, describe};        \
    return &entry;                                                                                           \
  }
