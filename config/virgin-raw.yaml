# Virgin raw data, as in commissioning runs: all strips, what zero suppression keeps of them, and the clusters.
# The conditions must have pedestals, or --pedestals must give them.
#
#   stripunpack run config/virgin-raw.yaml FILE... --conditions FILE
version: 1
source:
  type: replay
conditions: {}
modules:
  - {name: digis, type: unpack}
  - {name: suppressed, type: suppress, input: digis, pedestal_floor: false, iterated_median: true}
  - {name: clusters, type: cluster, input: suppressed, preset: offline, remove_apv_shots: true}
