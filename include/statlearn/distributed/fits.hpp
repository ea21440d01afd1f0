#pragma once

#include <statlearn/distributed/ranks.hpp>
#include <statlearn/linear/glm.hpp>
#include <statlearn/linear/logistic.hpp>
#include <statlearn/stream/folded_moments.hpp>

// Fits to rows that are distributed over the ranks. A rank may hold none.

namespace statlearn {
namespace detail {

/// This rank's weights, after the rule for relative weights has been applied to those of all ranks.
template <RowWeights W>
Vector rescale_across_ranks(std::string_view caller_name, Communicator& communicator,
                            const W& given) {
  const Vector weights = copy_as_real(caller_name, given, "weights");
  const Vector positive = weights.cwiseMax(0);  // normalize_weights reports a negative one later.
  const WeightTotals totals =
      all_reduce_weight_totals(&communicator, positive.data(), positive.size());
  return totals.row_count > 0 ? weights / get_weight_divisor(totals.sum, totals.row_count)
                              : weights;
}

}  // namespace detail

/// The moments of all the ranks' rows.
[[nodiscard]] inline Moments all_reduce(const Ranks& ranks, const Moments& local) {
  return Moments(ranks.with_communicator([&](detail::MpiCommunicator& communicator) {
    return communicator.all_reduce_moments("all_reduce", local.sums());
  }));
}

[[nodiscard]] inline FoldedMoments all_reduce(const Ranks& ranks, const FoldedMoments& local) {
  return local.with_sums(ranks.with_communicator([&](detail::MpiCommunicator& communicator) {
    communicator.check_agreement(local.folds(),
                                 "all_reduce: the ranks have different numbers of folds");
    return communicator.all_reduce_moments("all_reduce", local.sums());
  }));
}

/// For any estimator that can be fitted from moments, with this rank's X, y and any weights.
template <class E, class... Rest>
  requires(detail::capabilities_of<E>.moments)
[[nodiscard]] auto fit(const Ranks& ranks, const E& estimator, const Features auto& X,
                       const Rest&... y_and_weights) {
  return ranks.with_communicator([&](detail::MpiCommunicator& communicator) {
    Moments local;
    local.add(X, y_and_weights...);
    return estimator.fit(Moments(communicator.all_reduce_moments("fit", local.sums())));
  });
}

/// For Logistic and Glm: each of Newton's steps adds up the ranks' gradients and Hessians.
template <class E, Response R, RowWeights... W>
  requires(detail::capabilities_of<E>.distributed_rows) && (sizeof...(W) <= 1)
[[nodiscard]] auto fit(const Ranks& ranks, const E& estimator, const Features auto& X, const R& y,
                       const W&... weights) {
  return ranks.with_communicator([&](detail::MpiCommunicator& communicator) {
    OwningSampleView data = detail::make_view(X);
    const bool is_empty =
        data.rows() == 0 ||
        ((std::ssize(weights) == data.rows() && (detail::as_column(weights).array() == 0).all()) ||
         ...);
    const Vector columns = communicator.broadcast_first_nonempty(
        Vector::Constant(is_empty ? 0 : 1, static_cast<double>(data.cols())));
    if (columns.size() == 0)
      detail::fail<InvalidInput>({detail::estimator_name<E>, ": no rank has any rows"});
    const auto p = static_cast<Index>(columns[0]);
    Vector rescaled;
    ((rescaled = detail::rescale_across_ranks(detail::estimator_name<E>, communicator, weights)),
     ...);
    using Y = detail::ResponseFor<E, R>;
    Executor executor;
    const FitContext context{.caller_name = detail::estimator_name<E>,
                             .executor = executor,
                             .communicator = &communicator};
    if (is_empty && std::ssize(y) == data.rows()) {
      return fit_dataset(estimator, DatasetView<Y>{SampleView({.column_count = p}), Y()}, context);
    }
    if (data.cols() != p) {
      detail::fail<InvalidInput>({context.caller_name, ": X has ", data.cols(),
                                  " columns here but ", p, " on an earlier rank"});
    }
    const DatasetView<Y> dataset{data, detail::to_response<Y>(context.caller_name, y)};
    detail::check_dataset_shape(context.caller_name, dataset);
    if constexpr (sizeof...(W) == 0) {
      return fit_dataset(estimator, dataset, context);
    } else {
      return detail::fit_with_weights(
          estimator, dataset,
          detail::normalize_weights(context.caller_name, detail::PartialWeights(rescaled)),
          context);
    }
  });
}

}  // namespace statlearn
