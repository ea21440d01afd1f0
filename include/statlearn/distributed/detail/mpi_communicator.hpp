#pragma once

#include <statlearn/core/parallel.hpp>
#include <statlearn/distributed/detail/collective_channel.hpp>
#include <statlearn/stream/detail/group_moments.hpp>
#include <statlearn/stream/detail/pseudo_observations.hpp>

namespace statlearn::detail {

/// The Communicator of the ranks of an MPI communicator.
class MpiCommunicator final : public Communicator {
  using Kind = CollectiveChannel::Kind;

 public:
  explicit MpiCommunicator(CollectiveChannel& channel) : channel_(&channel) {}

  [[nodiscard]] Index size() const override { return channel_->size(); }

  /// Each rank takes a contiguous range of the tasks, so the lowest rank that fails has the
  /// earliest failure.
  void distribute_tasks(Index count, FunctionRef<void(Index, BinaryArchive&)> work,
                        FunctionRef<void(Index, BinaryArchive&, bool)> take) override {
    const Index first = count * channel_->rank() / size();
    const Index end = count * (channel_->rank() + 1) / size();
    BinaryArchive local;
    local.transfer(&count);
    parallel_reduce(
        end - first,
        [&](Index task) {
          BinaryArchive archive;
          work(first + task, archive);
          return std::move(archive.written);
        },
        [&](const std::string& bytes) { local.transfer_list(bytes); });
    const std::string all = channel_->reduce(
        Kind::tasks, std::move(local.written), [](std::string& earlier, std::string_view later) {
          check_same(earlier.compare(0, sizeof count, later, 0, sizeof count) == 0);
          earlier += later.substr(sizeof count);
        });
    BinaryArchive results(all);
    results.transfer(&count);
    std::string bytes;
    for (Index task = 0; task < count; ++task) {
      results.transfer_list(bytes);
      BinaryArchive archive(bytes);
      take(task, archive, task >= first && task < end);
    }
  }

  void all_reduce_sum(std::span<double> values) override {
    BinaryArchive local;
    local.transfer(values.data(), std::ssize(values));
    const std::string sums = channel_->reduce(
        Kind::sums, std::move(local.written), [&](std::string& earlier, std::string_view later) {
          check_same(earlier.size() == later.size());
          std::vector<double> addends(values.size());
          BinaryArchive(later).transfer(addends.data(), std::ssize(addends));
          for (std::size_t index = 0; index < values.size(); ++index)
            values[index] += addends[index];
          std::memcpy(earlier.data(), values.data(), earlier.size());
        });
    BinaryArchive(sums).transfer(values.data(), std::ssize(values));
  }

  std::shared_ptr<const SampleView> gather_pseudo_observations(std::string_view caller_name,
                                                               const SampleView& X,
                                                               bool centred) override {
    GroupMoments local;
    local.add(caller_name, GroupMoments::Kind::no_response, X, {}, {});
    return std::make_shared<const PseudoObservations<>>(
        all_reduce_moments(caller_name, std::move(local)), centred);
  }

  Vector broadcast_first_nonempty(const Vector& values) override {
    BinaryArchive local;
    local.transfer(values.data(), values.size());
    const std::string bytes = channel_->reduce(Kind::other, std::move(local.written),
                                               [](std::string& earlier, std::string_view later) {
                                                 if (earlier.empty()) earlier = later;
                                               });
    Vector first(bytes.size() / sizeof(double));
    BinaryArchive(bytes).transfer(first.data(), first.size());
    return first;
  }

  ClassCoding merge_classes(const ClassCoding& local) override {
    BinaryArchive archive;
    archive.transfer(local.classes.data(), local.classes.size());
    const std::string bytes =
        channel_->reduce(Kind::other, std::move(archive.written),
                         [](std::string& earlier, std::string_view later) { earlier += later; });
    Labels listed(bytes.size() / sizeof(int));
    BinaryArchive(bytes).transfer(listed.data(), listed.size());
    ClassCoding all{encode_classes(listed).classes, local.codes};
    for (int& code : all.codes)
      code = static_cast<int>(find_class_index(all.classes, local.classes[code]));
    return all;
  }

  GroupMoments all_reduce_moments(std::string_view caller_name, GroupMoments local) {
    const auto written = [](GroupMoments& moments) {
      BinaryArchive archive;
      moments.transfer(archive);
      return std::move(archive.written);
    };
    const auto read = [](std::string_view bytes) {
      GroupMoments moments;
      BinaryArchive archive(bytes);
      moments.transfer(archive);
      return moments;
    };
    return read(channel_->reduce(Kind::moments, written(local),
                                 [&](std::string& earlier, std::string_view later) {
                                   local.merge(caller_name, read(later));
                                   earlier = written(local);
                                 }));
  }

  /// Throws on all the ranks unless they give the same number.
  void check_agreement(std::uint64_t value, const char* message) {
    channel_->reduce(Kind::other, std::to_string(value),
                     [&](std::string& earlier, std::string_view later) {
                       if (earlier != later) fail<InvalidInput>({message});
                     });
  }

 private:
  static void check_same(bool is_same) {
    if (!is_same)
      fail<InvalidInput>({"the ranks are not all making the same call with the same options"});
  }

  CollectiveChannel* channel_;
};

}  // namespace statlearn::detail
