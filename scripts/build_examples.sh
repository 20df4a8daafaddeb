#!/bin/sh
# Compile each GLSL file of example-sources/ to NAME.STAGE.spv in the given folder, unoptimised, as a build would.
set -eu
output=$(cd "${1:?usage: build_examples.sh FOLDER}" && pwd)
cd "$(dirname "$0")/../example-sources"
for source in *.vert *.tesc *.tese *.geom *.frag *.comp *.mesh *.rgen; do
    glslangValidator -V --quiet --target-env vulkan1.2 -o "$output/$source.spv" "$source"
done
