# Simulates whole-detector events, unpacks and clusters them, and compares every value with the reference back end.
# Then it writes a report, to be opened in a browser.
#
#   stripunpack run config/demo.yaml
version: 1
options:
  backend: auto  # cuda if a GPU is usable, else cpu
source:
  type: generate
  events: 20
  mode: zs8  # it has common-mode medians
  damage: 0.002  # about one FED an event, so that the summary has faults to show
conditions:
  type: simulated
modules:
  - {name: digis, type: unpack, medians: true}
  - {name: reference_digis, type: unpack, backend: reference}
  - {name: validate_digis, type: validate, input: digis, against: reference_digis}

  - {name: clusters, type: cluster, input: digis, remove_apv_shots: true}
  - {name: reference_clusters, type: cluster, input: reference_digis, remove_apv_shots: true, backend: reference}
  - {name: validate_clusters, type: validate, input: clusters, against: reference_clusters}

  - {name: monitor, type: monitor, input: digis, clusters: clusters, report: demo-report.html, title: demo, force: true}
