// An optimiser in the shape of a real one, which copies its input. Macros plant its slowdowns.
#include <cstdio>
#include <functional>
#include <memory>
#include <set>
#include <vector>

#ifndef LIVE_ENTRIES
#define LIVE_ENTRIES 1
#endif
#ifndef EXTRA_READING
#define EXTRA_READING 0
#endif
#ifndef QUADRATIC_FROM
#define QUADRATIC_FROM 1000000
#endif

using Module = std::vector<char>;
volatile long sink;

void Spin(long turns) {
  for (long turn = 0; turn < turns; turn++) sink = turn;
}

void ForEachByte(const Module& module, const std::function<void(int)>& visit) {
  for (size_t at = 0; at < module.size(); at++) visit(at);
}

namespace opt {
struct Pass {
  virtual ~Pass() {}
  virtual void Process(const Module&) = 0;
  void Run(const Module& module) { Process(module); }
};

struct DeadCodePass : Pass {
  std::set<int> live;
  void Keep(int id) { live.insert(id); }
  void Process(const Module& module) override {
    ForEachByte(module, [this](int at) {
      for (int copy = 0; copy < LIVE_ENTRIES; copy++) Keep(at * LIVE_ENTRIES + copy);
    });
  }
  ~DeadCodePass() override { live.clear(); }
};

struct LoopUnroller : Pass {
  void Process(const Module& module) override {
    long size = module.size();
    ForEachByte(module, [=](int) { Spin(size < QUADRATIC_FROM ? 200 : size); });
  }
};
}  // namespace opt

int main() {
  Module module;
  for (int byte; (byte = getchar()) != EOF;) module.push_back(byte);
  ForEachByte(module, [](int) {});
  Spin(1000000 + EXTRA_READING);
  std::unique_ptr<opt::Pass> passes[] = {std::make_unique<opt::DeadCodePass>(), std::make_unique<opt::LoopUnroller>()};
  for (auto& pass : passes) pass->Run(module);
  fwrite(module.data(), 1, module.size(), stdout);
}
