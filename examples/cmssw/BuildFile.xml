<use name="CalibTracker/Records"/>
<use name="CondFormats/DataRecord"/>
<use name="FWCore/Framework"/>
<use name="FWCore/ParameterSet"/>
<use name="FWCore/Utilities"/>
<use name="stripunpack"/>
<export>
  <lib name="1"/>
</export>
