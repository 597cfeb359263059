<!-- The tool file. Set STRIPUNPACK_BASE to the installed tree, and give this file to `scram setup`. -->
<tool name="stripunpack" version="0.2">
  <lib name="stripunpack-embed"/>
  <client>
    <environment name="STRIPUNPACK_BASE" default="/usr/local"/>
    <environment name="INCLUDE" default="$STRIPUNPACK_BASE/include"/>
    <environment name="LIBDIR" default="$STRIPUNPACK_BASE/lib"/>
  </client>
</tool>
