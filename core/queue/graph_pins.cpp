#include "queue/graph_pins.hpp"

#include <algorithm>
#include <utility>

namespace upsweep::detail {

/// The graph owns it. It goes on a thread of the driver's, which may not call the driver, so it only leaves word.
struct GraphPins::Token final : backend::Resource {
  Token(Flag ended, Flag news) : has_ended(std::move(ended)), has_news(std::move(news)) {}
  ~Token() override {
    *has_ended = true;
    *has_news = true;
  }

  Flag has_ended;
  Flag has_news;
};

void GraphPins::enter_capture(backend::Queue& queue) {
  const std::uint64_t capture = queue.capture_id();
  if (!graphs_.empty() && graphs_.back().capture == capture) return;
  release_ended();
  if (!has_news_) has_news_ = std::make_shared<std::atomic<bool>>();
  std::list<Graph> fresh;
  fresh.push_back({capture, std::make_shared<std::atomic<bool>>()});
  Flag& has_ended = fresh.back().has_ended;
  if (!queue.give_to_graph(std::make_unique<Token>(has_ended, has_news_))) has_ended.reset();
  graphs_.splice(graphs_.end(), fresh);
}

// A graph runs in the queue's order, so the queue's later calls may share its temporaries.
void GraphPins::pin(const std::shared_ptr<Storage>& storage) {
  PoolBlock* const block = storage->block();
  const bool is_temporary = block != nullptr && block->purpose() == Purpose::scratch;
  graphs_.back().pinned.insert(is_temporary ? Held(Pool::hold(*block, queue_)) : Held(storage));
}

void GraphPins::sweep() {
  graphs_.remove_if([](const Graph& graph) { return graph.has_ended && *graph.has_ended; });
}

bool GraphPins::has_untold() const {
  return std::ranges::any_of(graphs_, [](const Graph& graph) { return !graph.has_ended; });
}

void GraphPins::release_untold() {
  graphs_.remove_if([](const Graph& graph) { return !graph.has_ended; });
}

}  // namespace upsweep::detail
