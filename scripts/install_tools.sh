#!/bin/sh
# Put the outside tools that tests and benchmarks use under PREFIX: from conda-forge if micromamba is here,
# else from Debian.
set -eu
prefix=${1:?usage: install_tools.sh PREFIX}
rm -rf "$prefix"

from_conda_forge() {
    echo "==> Installing SPIRV-Tools, glslang, lavapipe, Postgres, Redis and actionlint from conda-forge"
    # The corpus's verdicts, the generated tables and the example binaries each stem from one of these versions.
    micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
        spirv-tools=2026.2 spirv-headers=1.4.350 glslang=16.6 \
        mesa-lavapipe=26 libvulkan-loader postgresql redis-server actionlint
}

from_debian() {
    echo "==> Installing SPIRV-Tools, glslang, lavapipe, Postgres and Redis from Debian"
    set -- spirv-tools spirv-headers glslang-tools mesa-vulkan-drivers libvulkan1 postgresql redis-server g++
    if ! dpkg --status "$@" >/dev/null 2>&1; then
        as_root=sudo
        [ "$(id -u)" != 0 ] || as_root=
        $as_root apt-get update -qq
        $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "$@"
    fi
    mkdir -p "$prefix/bin" "$prefix/lib"
    # Debian keeps Postgres's programs off PATH, and ships SPIRV-Tools as static libraries, which ctypes cannot load.
    ln -sf /usr/lib/postgresql/*/bin/* "$prefix/bin"
    g++ -shared -o "$prefix/lib/libSPIRV-Tools-opt.so" \
        -Wl,--whole-archive -l:libSPIRV-Tools.a -l:libSPIRV-Tools-opt.a -Wl,--no-whole-archive
    ln -s libSPIRV-Tools-opt.so "$prefix/lib/libSPIRV-Tools-shared.so"
}

if command -v micromamba >/dev/null; then
    from_conda_forge
elif command -v apt-get >/dev/null; then
    from_debian
else
    echo "==> Found neither micromamba nor apt-get: tests use the tools on PATH, and skip where one is missing"
fi
