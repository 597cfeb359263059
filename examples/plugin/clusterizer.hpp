#pragma once

#include <stripunpack/plugin.hpp>

#include <memory>

/// A clusterizer of our own: a cluster is a run of neighbouring good strips whose signal is above a threshold.
std::unique_ptr<stripunpack::api::Module> make_simple_clusterizer();
