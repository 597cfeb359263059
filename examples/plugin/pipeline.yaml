#   STRIPUNPACK_PLUGIN_PATH=build stripunpack run pipeline.yaml
version: 1
source: {type: generate, events: 5}
conditions: {type: simulated}
modules:
  - {name: clusters, type: cluster}
  - {name: heavy, type: heavy_clusters, input: clusters, least_charge: 300}
