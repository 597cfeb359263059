#pragma once

#include "CalibTracker/Records/interface/SiStripGainRcd.h"
#include "CalibTracker/Records/interface/SiStripQualityRcd.h"
#include "CondFormats/DataRecord/interface/SiStripFedCablingRcd.h"
#include "CondFormats/DataRecord/interface/SiStripNoisesRcd.h"
#include "CondFormats/DataRecord/interface/SiStripPedestalsRcd.h"
#include "FWCore/Framework/interface/DependentRecordImplementation.h"
#include "FWCore/Utilities/interface/mplVector.h"

/// Holds `stripunpack::api::Conditions`.
class StripUnpackConditionsRcd
    : public edm::eventsetup::DependentRecordImplementation<
          StripUnpackConditionsRcd, edm::mpl::Vector<SiStripFedCablingRcd, SiStripNoisesRcd, SiStripGainRcd,
                                                     SiStripPedestalsRcd, SiStripQualityRcd>> {};
