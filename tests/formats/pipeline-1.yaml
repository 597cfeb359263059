version: 1
options: {backend: cpu, streams: 2, threads: 2, events_per_launch: 2, skip: 1, events: 3, caching: true}
source: {type: generate, events: 5, seed: 7, feds: 6, mode: mixed, header: mixed, buffer_format: mixed, damage: 0.2}
conditions: {type: simulated}
modules:
  - {name: digis, type: unpack, reader: digi, crc: true, full_checks: false, apve_check: false, legacy: false}
  - {name: kept, type: suppress, input: digis, pedestal_floor: false, iterated_median: true}
  - {name: clusters, type: cluster, input: digis, preset: hlt, max_holes: 1, charge_cut: 800, remove_apv_shots: true}
  - name: expected
    type: cluster
    backend: reference
    input: digis
    max_size: 16
    max_holes: 1
    charge_cut: 800
    remove_apv_shots: true
  - {type: validate, input: clusters, against: expected}
