"""For `cmsDriver.py --customise RecoLocalTracker/StripUnpack/customise.use_stripunpack`, or the end of a menu."""

from typing import Any

import FWCore.ParameterSet.Config as cms


def use_stripunpack(process: cms.Process) -> cms.Process:
    """Replaces each SiStripClusterizerFromRaw, under its label and with its parameters."""
    clusterizers = _of_type(process.producers_(), "SiStripClusterizerFromRaw")
    if not clusterizers:
        raise ValueError("this process has no SiStripClusterizerFromRaw to replace")
    if not hasattr(process, "StripUnpackService"):
        process.add_(cms.Service("StripUnpackService"))
    for label, module in _of_type(process.es_producers_(), "SiStripClusterizerConditionsESProducer").items():
        setattr(process, label + "StripUnpack", cms.ESProducer("StripUnpackConditionsProducer", **module.parameters_()))
    for label, module in clusterizers.items():
        setattr(process, label, cms.EDProducer("StripUnpackClusterProducer", **module.parameters_()))
    return process


def print_clusters(process: cms.Process, label: str, file: str, event_numbers: bool = False) -> cms.Process:
    """Writes the clusters of the module `label`, ours or CMSSW's, as `stripunpack dump clusters` prints them."""
    printer = cms.EDAnalyzer(
        "StripUnpackClusterPrinter",
        src=cms.InputTag(label),
        file=cms.untracked.string(file),
        eventNumbers=cms.untracked.bool(event_numbers),
    )
    setattr(process, label + "Printer", printer)
    # A module that is on a path would not run for the events that the path's filters reject.
    path = cms.EndPath(getattr(process, label) + printer)
    setattr(process, label + "Printing", path)
    if process.schedule is not None:
        process.schedule.append(path)
    return process


def _of_type(modules: dict[str, Any], name: str) -> dict[str, Any]:
    return {label: module for label, module in modules.items() if module.type_() == name}
