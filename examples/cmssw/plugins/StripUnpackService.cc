#include "RecoLocalTracker/StripUnpack/interface/StripUnpackService.h"

#include "FWCore/ServiceRegistry/interface/ServiceMaker.h"

DEFINE_FWK_SERVICE_MAKER(StripUnpackService, edm::serviceregistry::ParameterSetMaker<StripUnpackService>);
