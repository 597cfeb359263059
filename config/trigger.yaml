# Clusters as the high-level trigger makes them: straight from the FED bytes, without storing digis.
#
#   stripunpack run config/trigger.yaml FILE... --conditions FILE
version: 1
source:
  type: replay
conditions: {}  # or {file: run381594.h5}, or {by_run: {381000-381999: a.h5, 382000-: b.h5}}
modules:
  - {name: clusters, type: cluster, preset: hlt}
  # To see them, add:
  # - {type: dump, input: clusters, what: clusters}
