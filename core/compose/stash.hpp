// Keeping items of any type in temporary memory, between the steps of a call.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "compose/cargo.hpp"

namespace upsweep::detail {

/// What a trial recording of a call's `load` and `store` shows.
struct Probe {
  std::vector<Type> fields;  ///< That `load` gives.
  bool is_in_place = false;
  std::vector<Count> counts = {};
};

/// The call's `store` takes the first fields that its `load` gives. Throws for any overlap that a map does not allow,
/// but lets the output be longer or shorter than the input.
Probe probe(QueueState& queue, const Call& call);

/// An array whose items have these fields.
class Stash {
 public:
  enum class Life : std::uint8_t {
    one_run,  ///< Of the steps.
    lasting,
  };

  Stash(Steps& steps, std::span<const Type> fields, std::size_t count, Life life = Life::one_run);

  /// These two act as a Buffer's `trace` and `receive` do.
  Refs read(Trace& trace) const;
  void write(Trace& trace, std::span<const Ref> item) const;

  /// These two point to this.
  [[nodiscard]] Items items() const;
  [[nodiscard]] Storer storer() const;

  /// An item out of range reads as zeros, and is not written.
  Refs at(Trace& trace, Index position) const;
  void set(Trace& trace, Index position, std::span<const Ref> item) const;

  [[nodiscard]] std::size_t size() const { return view_.count; }
  [[nodiscard]] std::size_t item_bytes() const { return item_bytes_; }
  [[nodiscard]] const View& view() const { return view_; }
  [[nodiscard]] Stash slice(std::size_t first, std::size_t count) const;

  /// Adds a step that fills it with what the call's `load` gives.
  void add_filling(Steps& steps, const Call& call) const;
  /// Adds a step that stores each of its items.
  void add_copying(Steps& steps, const Storer& store) const;

  /// For a step that may use the memory before it is filled.
  [[nodiscard]] Room room() const { return {view_.storage, view_.count * item_bytes_}; }

 private:
  [[nodiscard]] Format format() const { return {members_.get(), fields_, item_bytes_}; }

  std::shared_ptr<Member[]> members_;  // NOLINT(modernize-avoid-c-arrays): so that a copy cannot fail
  std::uint16_t fields_;
  std::uint16_t item_bytes_ = 0;
  View view_;
};

}  // namespace upsweep::detail
