<library name="RecoLocalTrackerStripUnpackPlugins" file="*.cc">
  <use name="CalibFormats/SiStripObjects"/>
  <use name="CondFormats/SiStripObjects"/>
  <use name="DataFormats/Common"/>
  <use name="DataFormats/DetId"/>
  <use name="DataFormats/FEDRawData"/>
  <use name="DataFormats/SiStripCluster"/>
  <use name="FWCore/Concurrency"/>
  <use name="FWCore/MessageLogger"/>
  <use name="FWCore/ServiceRegistry"/>
  <use name="RecoLocalTracker/StripUnpack"/>
  <flags CXXFLAGS="-Wno-missing-field-initializers"/>
  <flags EDM_PLUGIN="1"/>
</library>
