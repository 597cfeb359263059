# What the high-level trigger does with the strips in lead-lead runs: hybrid suppression, repacking, and the
# approximate clusters of RAW'. docs/heavy-ion.md explains the steps.
#
#   stripunpack run config/heavy-ion.yaml FILE... --conditions FILE
version: 1
source:
  type: replay
conditions: {}
modules:
  - {name: digis, type: unpack}
  - {name: suppressed, type: suppress, input: digis, hybrid: true}
  - {name: packed, type: pack, input: suppressed}
  - {name: clusters, type: cluster, input: suppressed, preset: offline, remove_apv_shots: true}
  - {name: approximate, type: approximate, input: clusters}
  # To keep the results, add these. With `all_feds: true` in the source, the first also keeps the other detectors' FEDs.
  # - {type: record, packed: packed, file: repacked.raw}
  # - {type: hdf5, products: [approximate], file: approximate.h5}
