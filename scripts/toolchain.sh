# What the build needs, and where it comes from: the system's packages, or else conda-forge's in .conda.
# The other scripts source this file in the project's root.

system_packages=(cmake g++ ninja-build pkg-config libcli11-dev libfmt-dev libhdf5-dev libhwy-dev libisal-dev libspdlog-dev
  libjs-chart.js libyaml-cpp-dev nlohmann-json3-dev zlib1g-dev liblzma-dev libzstd-dev libsqlite3-dev libssl-dev
  libgmock-dev libgtest-dev)

# What these build runs with glibc 2.28, which is EL8's. Later SQLite and curl would add 35 MB of ICU to a package.
conda_packages=(gxx=14 binutils sysroot_linux-64=2.28 cuda-version=12.9 cuda-nvcc-impl cuda-nvtx-dev cmake ninja pkg-config cli11 fmt
  'spdlog>=1.15' 'hdf5=1.14.*=nompi*' libhwy=1.1 isa-l yaml-cpp nlohmann_json zlib liblzma-devel zstd libsqlite=3.50
  'libcurl<8.19' openssl gtest gmock python=3.11)

# Prints those of the Debian packages that are not installed.
missing_packages() {
  local package
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || echo "$package"
  done
}

# from_conda_forge FOLDER PACKAGE... makes an environment in the checkout, unless it is there with these packages.
from_conda_forge() {
  local folder=$1 conda
  [[ $(cat "$folder/wanted" 2>/dev/null) != "${*:2}" ]] || return 0
  if ! conda=$(type -P micromamba || type -P mamba || type -P conda); then
    echo "$folder comes from conda-forge, which needs micromamba, mamba or conda; none is on the PATH." \
      "micromamba is a single file, and needs no root." >&2
    return 2
  fi
  echo "Installing from conda-forge into $folder" >&2
  rm -rf "$folder"
  "$conda" create --yes --quiet --prefix "$PWD/$folder" --override-channels --channel conda-forge "${@:2}" >/dev/null
  echo "${*:2}" >"$folder/wanted"
}

uses_conda() {
  [[ ${STRIPUNPACK_CONDA:-} == 1 ]] || [[ -d .conda && $(missing_packages "${system_packages[@]}") ]]
}

activate_toolchain() {
  uses_conda || return 0
  local folder=$PWD/.conda
  export PATH=$folder/bin:$PATH CMAKE_PREFIX_PATH=$folder PKG_CONFIG_PATH=$folder/lib/pkgconfig
  export CC=$folder/bin/gcc CXX=$folder/bin/g++ CUDAHOSTCXX=$folder/bin/g++ CUDACXX=$folder/bin/nvcc
}
