# Digis and clusters with all of CMSSW's offline settings.
#
#   stripunpack run config/offline.yaml FILE... --conditions FILE
version: 1
source:
  type: replay
conditions: {}
modules:
  - {name: digis, type: unpack, crc: true}
  - name: clusters
    type: cluster
    input: digis
    preset: offline
    remove_apv_shots: true
    # These three matter for raw modes only.
    pedestal_floor: false
    iterated_median: true
    restore_baseline: true
