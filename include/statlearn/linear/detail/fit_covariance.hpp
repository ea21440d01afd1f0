#pragma once

#include <statlearn/linear/detail/cluster_leverages.hpp>
#include <statlearn/linear/detail/left_out_step.hpp>
#include <statlearn/linear/summary_options.hpp>

namespace statlearn::detail {

/// The properties of a fit that FitCovariance needs, besides its linear predictors.
struct FitProperties {
  bool separated;
  bool is_on_boundary;
  WeightKind weight_kind;
  double observation_count;
  double residual_freedom;

  /// For least squares, where it is more accurate than a sum of rounded residuals.
  std::optional<double> exact_rss;
};

/// The covariance of a finished fit's coefficients on regressors that are well conditioned.
template <class = void>
class FitCovariance {
 public:
  Matrix covariance;
  Matrix pooled_covariance;  ///< If robust: what it would be if all the rows had the same noise.
  Matrix row_scores;         ///< A column for each output.
  Vector units;              ///< As in BandParts.
  Matrix unbounded_directions;
  double dispersion = 1;
  double test_freedom = infinity;
  Vector leverages;
  Vector cooks_distances;

  FitCovariance(const DesignMatrix<>& design, const Likelihood<>& likelihood, const Matrix& eta,
                const SummaryOptions& options, const FitProperties& fit)
      : row_scores(eta.rows(), eta.cols()),
        design_(&design),
        likelihood_(&likelihood),
        eta_(&eta),
        fit_(fit),
        zero_(Matrix::Zero(design.size(), eta.cols())) {
    Matrix lengths = Matrix(design.lengths()).replicate(eta.cols(), 1);
    units = (lengths.array() > 0).select(lengths.cwiseInverse(), 0);
    unbounded_directions.resize(zero_.size(), 0);
    const auto set_predictors = [&](const LikelihoodBlock& rows) {
      copy_predictors(likelihood, eta, rows);
    };
    if (fit.separated)
      add_unbounded_directions(find_separation_basis(design, zero_, likelihood, set_predictors),
                               lengths);
    const PassResult information =
        design.pass(zero_, {.gradient = false, .hessian = true}, [&](const LikelihoodBlock& rows) {
          const Totals totals = compute_terms_at_fit(likelihood, eta, rows, Curvature::expected);
          copy_out(rows.scores, row_scores.data(), eta.rows(), rows.first);
          return totals;
        });
    const ColumnBasis basis = compute_hessian_basis(information.hessian, lengths);
    if (!basis.dependent.empty() && !fit.separated && !fit.is_on_boundary) {
      fail<FitError>(
          {"summary: the information matrix is singular to rounding; use the default "
           "link, or remove extreme rows or weights"});
    }
    add_unbounded_directions(basis, lengths);
    root_ = basis.root;
    const double pearson = fit.exact_rss.value_or(information.totals.sums[pearson_sum]);
    if (likelihood.has_dispersion()) {
      dispersion = pearson / fit.residual_freedom;
      test_freedom = fit.residual_freedom;
    }
    const bool robust = is_robust(options) && !fit.is_on_boundary;
    if (robust && options.clusters.size() > 0 &&
        (uses_cr2(options) || options.covariance == Covariance::hc3))
      row_roots_.resize(root_.cols(), eta.size());
    const Matrix scores = compute_row_diagnostics(robust);
    const Matrix inverse_information = product(root_, transposed(root_));
    if (robust) {
      const Matrix middle = options.clusters.size() > 0 ? sum_over_clusters(scores, options)
                                                        : sum_over_rows(scores, options);
      covariance = product(product(root_, middle), transposed(root_));
      pooled_covariance =
          (eta.cols() > 1 ? 1 : pearson / fit.observation_count) * inverse_information;
    } else {
      covariance = dispersion * inverse_information;
    }
  }

  /// For the test of a contrast, given as a row. It is 0 if there is no test.
  [[nodiscard]] double compute_degrees_of_freedom(const Matrix& contrast) const {
    return cr2_ ? cr2_->compute_degrees_of_freedom(transposed(product(contrast, root_)))
                : test_freedom;
  }

  /// `unbounded_directions`, and the directions whose variance CR2 cannot estimate.
  [[nodiscard]] Matrix get_unbounded_directions() const {
    Matrix directions = unbounded_directions;
    if (!cr2_) return directions;
    const Matrix unreplicated = product(root_, cr2_->get_unreplicated_directions());
    for (Index d = 0; d < unreplicated.cols(); ++d)
      append_direction(unreplicated.col(d), directions);
    return directions;
  }

 private:
  /// Scales it to length 1 in `units`.
  void append_direction(const Matrix& direction, Matrix& directions) const {
    const Matrix lengths = Matrix(design_->lengths()).replicate(zero_.cols(), 1);
    directions.conservativeResize(Eigen::NoChange, directions.cols() + 1);
    directions.rightCols(1) = direction / Matrix(direction.cwiseProduct(lengths)).stableNorm();
  }

  /// The number of observations that a row stands for.
  [[nodiscard]] double count_copies(Index row) const {
    return fit_.weight_kind == WeightKind::frequency ? likelihood_->weight(row) : 1;
  }

  /// Adds the directions that a basis lacks, and sets the length of one regressor for each to 0.
  void add_unbounded_directions(const ColumnBasis& basis, Matrix& lengths) {
    for (Index d = 0; d < std::ssize(basis.dependent); ++d) {
      lengths(basis.dependent[d]) = 0;
      append_direction(get_null_direction(basis, d), unbounded_directions);
    }
  }

  /// Finds the leverages and Cook's distances of one copy of each row. If `with_scores`, it returns
  /// each row's weighted score in the coordinates of the root.
  Matrix compute_row_diagnostics(bool with_scores) {
    const Index n = design_->rows();
    Matrix scores = Matrix::Zero(with_scores ? n : 0, root_.cols());
    if (eta_->cols() > 1 && !with_scores) return scores;
    if (eta_->cols() == 1) cooks_distances = leverages = Vector(n);
    design_->visit(zero_.cols(), [&](const LikelihoodBlock& rows) {
      compute_terms_at_fit(*likelihood_, *eta_, rows, Curvature::expected);
      const std::vector<PaddedMatrix> parts = whiten_rows(rows, root_);
      const Index count = rows.eta.rows;
      const auto part = [&](const Block& block) {
        return Eigen::Map<const Matrix, 0, Eigen::OuterStride<>>(block.data, count, block.cols,
                                                                 block.stride);
      };
      for (Index k = 0; with_scores && k < rows.eta.cols; ++k)
        scores.middleRows(rows.first, count) +=
            part(rows.scores).col(k).asDiagonal() * part(parts[k]);
      if (row_roots_.cols() > 0) record_row_roots(rows, parts);
      if (leverages.size() == 0) return;
      const Matrix squares = part(parts[0]).rowwise().squaredNorm();
      for (Index i = 0; i < count; ++i) {
        const Index row = rows.first + i;
        const double h = leverages[row] =
            std::min(squares(i) * rows.curvatures(i, 0) / count_copies(row), 1.0);
        const double influence = square(rows.scores(i, 0) / count_copies(row)) * squares(i);
        const double distance =
            influence > 0 && dispersion > 0
                ? influence / (square(1 - h) * dispersion * static_cast<double>(root_.cols()))
                : 0;
        cooks_distances[row] = 1 - h > 1e-10 ? distance : infinity;
      }
    });
    return scores;
  }

  /// Sets each row's columns of row_roots_ to Z L, where Z has its whitened regressors for each
  /// output, and L is the Cholesky factor of its curvatures.
  void record_row_roots(const LikelihoodBlock& rows, const std::vector<PaddedMatrix>& parts) {
    const Index m = rows.eta.cols;
    Matrix L = Matrix::Zero(m, m);
    for (Index i = 0; i < rows.eta.rows; ++i) {
      for (Index k = 0; k < m; ++k) {
        double* column = row_roots_.col((rows.first + i) * m + k).data();
        std::fill_n(column, row_roots_.rows(), 0.0);
        for (Index l = k; l < m; ++l) {
          const double curvature = rows.curvatures(i, pair_column(k, l));
          const double remainder = curvature - L.row(l).head(k).dot(L.row(k).head(k));
          if (l == k) L(k, k) = remainder > 1e-14 * curvature ? std::sqrt(remainder) : 0;
          if (l > k) L(l, k) = L(k, k) > 0 ? remainder / L(k, k) : 0;
          for (Index c = 0; c < row_roots_.rows(); ++c) column[c] += L(l, k) * parts[l](i, c);
        }
      }
    }
  }

  /// The sum of the outer products of the clusters' scores, with each estimator's correction for
  /// small samples. For the jackknife see MacKinnon, Nielsen and Webb (2023).
  Matrix sum_over_clusters(const Matrix& scores, const SummaryOptions& options) {
    const ClassCoding coding = encode_classes(options.clusters);
    const auto count = static_cast<double>(coding.classes.size());
    check_at_least("summary", "the number of clusters", coding.classes.size(), 2);
    test_freedom = count - 1;
    Matrix sums = Matrix::Zero(scores.cols(), coding.classes.size());
    for (Index i = 0; i < scores.rows(); ++i)
      sums.col(coding.codes[i]) += scores.row(i).transpose();
    double factor = 1;
    if (uses_cr2(options)) {
      // optional::emplace is constexpr, so Clang would instantiate the eigensolver in every
      // program.
      cr2_ = ClusterLeverages<>(std::exchange(row_roots_, {}), eta_->cols(), coding);
      cr2_->inflate_scores(sums);
    } else if (options.covariance == Covariance::hc3) {
      const ClusterLeverages<> clusters(row_roots_, eta_->cols(), coding);
      if (const std::optional<Index> g = clusters.find_unreplicated_cluster()) {
        fail<FitError>({"summary: cluster ", coding.classes[*g],
                        " has leverage 1, so hc3 does not exist; use the default covariance"});
      }
      clusters.inflate_scores(sums);
      clusters.inflate_scores(sums);
      factor = (count - 1) / count;
    } else {
      factor = count / (count - 1);
      if (likelihood_->is_least_squares())
        factor *= (fit_.observation_count - 1) / fit_.residual_freedom;
    }
    return factor * product(sums, transposed(sums));
  }

  /// Likewise for independent rows.
  [[nodiscard]] Matrix sum_over_rows(Matrix scores, const SummaryOptions& options) const {
    const double n = fit_.observation_count;
    const double per_output = fit_.residual_freedom / static_cast<double>(eta_->cols());
    const bool by_leverage =
        options.covariance == Covariance::hc2 || options.covariance == Covariance::hc3;
    if (by_leverage && leverages.size() == 0)
      fail<InvalidInput>({"summary: hc2 and hc3 need at most two classes; use hc1"});
    for (Index i = 0; i < scores.rows(); ++i) {
      const double leverage_complement = by_leverage ? 1 - leverages[i] : 1;
      if (leverage_complement <= 1e-10)
        fail<FitError>({"summary: row ", design_->source_row(i),
                        " has leverage 1, so hc2 and hc3 do not exist; use hc1"});
      scores.row(i) /= std::sqrt(count_copies(i)) * (options.covariance == Covariance::hc3
                                                         ? leverage_complement
                                                         : std::sqrt(leverage_complement));
    }
    return (options.covariance == Covariance::hc1 ? n / per_output : 1) *
           product(transposed(scores), scores);
  }

  const DesignMatrix<>* design_;
  const Likelihood<>* likelihood_;
  const Matrix* eta_;
  FitProperties fit_;
  Matrix zero_;
  Matrix root_;       ///< Of the inverse information.
  Matrix row_roots_;  ///< As in ClusterLeverages, where that is needed.
  std::optional<ClusterLeverages<>> cr2_;
};

}  // namespace statlearn::detail
