#include "hfile/matches/huffman.h"

#include <algorithm>
#include <array>
#include <vector>

namespace hbulk {
namespace {

struct Node {
  uint64_t weight;
  uint16_t symbol;
  uint16_t parent;
  uint8_t depth;
};

// Adds the inner nodes of a Huffman tree after the sorted leaves, and sets every depth. Inner nodes
// are made in order of weight, so the lightest node is first among either leaves or inner nodes.
void GrowTree(std::vector<Node>& nodes) {
  const size_t leaves = nodes.size();
  for (size_t leaf = 0, inner = leaves; nodes.size() < 2 * leaves - 1;) {
    uint64_t weight = 0;
    for (int child = 0; child < 2; ++child) {
      const bool takes_leaf =
          leaf < leaves && (inner == nodes.size() || nodes[leaf].weight <= nodes[inner].weight);
      Node& lightest = nodes[takes_leaf ? leaf++ : inner++];
      lightest.parent = nodes.size();
      weight += lightest.weight;
    }
    nodes.push_back({.weight = weight});
  }
  for (size_t i = nodes.size() - 1; i-- > 0;) nodes[i].depth = nodes[nodes[i].parent].depth + 1;
}

uint16_t Reversed(uint32_t bits, int size) {
  uint32_t reversed = 0;
  for (; size > 0; --size, bits >>= 1) reversed = reversed << 1 | (bits & 1);
  return reversed;
}

}  // namespace

void MakeHuffmanCodes(std::span<const uint32_t> counts, int max_size,
                      std::span<HuffmanCode> codes) {
  std::vector<Node> nodes;
  nodes.reserve(2 * counts.size());
  for (size_t symbol = 0; symbol < counts.size(); ++symbol) {
    if (counts[symbol] > 0) nodes.push_back({counts[symbol], static_cast<uint16_t>(symbol)});
  }
  // A complete code has at least two symbols.
  for (uint16_t symbol = 0; nodes.size() < 2; ++symbol) {
    if (counts[symbol] == 0) nodes.push_back({1, symbol});
  }
  std::ranges::sort(nodes, {}, [](const Node& node) { return node.weight << 16 | node.symbol; });
  const size_t leaves = nodes.size();
  // Raising the rarest symbols' weights flattens the tree, and costs little.
  for (uint64_t least = 2;; least *= 2) {
    GrowTree(nodes);
    nodes.resize(leaves);
    if (std::ranges::max(nodes, {}, &Node::depth).depth <= max_size) break;
    for (Node& node : nodes) node.weight = std::max(node.weight, least);
  }

  std::ranges::fill(codes, HuffmanCode{});
  std::array<uint32_t, 17> next{};  // By size.
  for (const Node& node : nodes) {
    codes[node.symbol].size = node.depth;
    ++next[node.depth + 1];
  }
  for (size_t size = 1; size < next.size(); ++size) next[size] = 2 * (next[size - 1] + next[size]);
  for (HuffmanCode& code : codes) code.bits = Reversed(next[code.size]++, code.size);
}

}  // namespace hbulk
