# Clusters with CMSSW's offline settings, in a file for h5py. For ROOT, add --set out.type=root --set out.file=FILE.
#
#   stripunpack run config/clusters-to-file.yaml FILE... --conditions FILE
version: 1
source:
  type: replay
conditions: {}
modules:
  - {name: digis, type: unpack}
  - name: clusters
    type: cluster
    input: digis
    remove_apv_shots: true
    # These three matter for raw modes only.
    pedestal_floor: false
    iterated_median: true
    restore_baseline: true
  # Add digis to the list to keep those too.
  - {name: out, type: hdf5, file: clusters.h5, products: [clusters]}
