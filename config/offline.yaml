# Digis and clusters with all of CMSSW's offline settings, except baseline restoration, which is not supported.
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
    # These two matter for raw modes only.
    pedestal_floor: false
    iterated_median: true
