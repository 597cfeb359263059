#include "RecoLocalTracker/StripUnpack/interface/StripUnpackConditionsRcd.h"

#include <stripunpack/embed.hpp>

#include "FWCore/Framework/interface/eventsetuprecord_registration_macro.h"
#include "FWCore/Utilities/interface/typelookup.h"

EVENTSETUP_RECORD_REG(StripUnpackConditionsRcd);
TYPELOOKUP_DATA_REG(stripunpack::api::Conditions);
