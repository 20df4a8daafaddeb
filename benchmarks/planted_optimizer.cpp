// SPIRV-Tools' optimiser as a program `IN OUT`, which spins SPIN turns for each word of its input.
#include <fstream>
#include <iterator>
#include <spirv-tools/optimizer.hpp>
#include <string>

volatile long sink;

int main(int, char** arguments) {
  if (!arguments[1] || !arguments[2]) return 2;
  std::ifstream file(arguments[1], std::ios::binary);
  std::string input{std::istreambuf_iterator<char>(file), {}};
  for (long turn = 0; turn < SPIN * input.size() / 4; turn++) sink = turn;
  std::vector<uint32_t> output;
  spvtools::Optimizer optimizer(SPV_ENV_UNIVERSAL_1_6);
  optimizer.RegisterPerformancePasses();
  if (!optimizer.Run(reinterpret_cast<const uint32_t*>(input.data()), input.size() / 4, &output)) return 1;
  std::ofstream(arguments[2], std::ios::binary).write(reinterpret_cast<const char*>(output.data()), output.size() * 4);
}
