#pragma once

#include <gtest/gtest.h>

#include <map>
#include <vector>

#include "cuda_utils/memory.hpp"

// What pools are tested over.
namespace stripunpack::testing {

struct FakeTimeline final : Timeline {
  bool is_busy = false;
  bool has_failed = false;

  bool query() override { return !is_busy; }
  void synchronize() override {
    if (has_failed) throw DeviceError("the stream has failed");
    is_busy = false;
  }
};

struct Ledger {
  std::map<void*, std::vector<std::uint8_t>> blocks;
  std::size_t most_blocks = 1000;
};

struct FakeUpstream final : Upstream {
  FakeUpstream(Ledger& shared, Place where) : ledger(shared), own_place(where) {}

  void* allocate(std::size_t bytes) override {
    if (ledger.blocks.size() == ledger.most_blocks) throw OutOfMemory("the fake is full");
    std::vector<std::uint8_t> block(bytes);
    void* address = block.data();
    ledger.blocks[address] = std::move(block);
    return address;
  }
  void deallocate(void* block) noexcept override { EXPECT_EQ(ledger.blocks.erase(block), 1); }
  void fill(void* block, std::size_t bytes, std::uint8_t value, Timeline& /*timeline*/) override {
    ledger.blocks[block].assign(bytes, value);
  }
  Place place() const override { return own_place; }

  Ledger& ledger;
  Place own_place;
};

}  // namespace stripunpack::testing
