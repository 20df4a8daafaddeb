"""What tests and benchmarks share: outside tools, the corpus, a Vulkan driver and servers."""
