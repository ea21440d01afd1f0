#pragma once

#include <charconv>
#include <map>

#include <statlearn/compose/any_model.hpp>
#include <statlearn/compose/detail/column_routing.hpp>
#include <statlearn/dataset/detail/table_schema.hpp>
#include <statlearn/transform/impute.hpp>
#include <statlearn/transform/one_hot_encoder.hpp>
#include <statlearn/transform/select_features.hpp>
#include <statlearn/transform/standardize.hpp>

// Follows the columns of a table through a model's steps, to the model that predicts.

namespace statlearn::detail {

/// A model gets (x - center) / scale in place of the x that a column's name refers to.
struct ColumnScaling {
  double center = 0;
  double scale = 1;
};

/// The columns between two steps. Empty if a step did not describe them.
struct TracedColumns {
  Columns metadata = {};
  std::vector<ColumnScaling> scalings = {};

  TracedColumns() = default;
  explicit TracedColumns(Columns columns)
      : metadata(std::move(columns)), scalings(metadata.size()) {}

  [[nodiscard]] Index size() const { return std::ssize(metadata); }

  /// Numbers the columns unless there are `count` of them.
  void ensure_count(Index count) {
    if (size() != count) *this = TracedColumns(make_numbered_columns("x", count));
  }
};

template <class = void>
class ColumnTracer {
 public:
  std::vector<std::string> notes;

  TracedColumns apply_steps(std::span<const ModelPart> parts, TracedColumns columns) {
    for (std::size_t p = 0; p < parts.size(); p += 1 + parts[p].inner_part_count) {
      const ModelPart& part = parts[p];
      if (part.input_count >= 0) columns.ensure_count(part.input_count);
      if (const auto* routing = part.get_if<ColumnRouting>()) {
        columns = apply_routing(*routing, parts.subspan(p + 1, part.inner_part_count), columns);
      } else if (const auto* standardize = part.get_if<StandardizeModel>()) {
        apply_standardize(*standardize, columns);
      } else {
        columns = apply_step(part, columns);
      }
    }
    return columns;
  }

 private:
  static void apply_standardize(const StandardizeModel& model, TracedColumns& columns) {
    for (Index j = 0; j < columns.size(); ++j) {
      ColumnScaling& scaling = columns.scalings[j];
      scaling.center += model.means()[j] * scaling.scale;
      scaling.scale *= model.scales()[j];
    }
  }

  TracedColumns apply_routing(const ColumnRouting& routing, std::span<const ModelPart> inner_parts,
                              TracedColumns input) {
    TracedColumns chosen;
    for (const Index j : routing.get_columns()) {
      chosen.metadata.push_back(input.metadata[j]);
      chosen.scalings.push_back(input.scalings[j]);
    }
    const TracedColumns made = apply_steps(inner_parts, std::move(chosen));
    TracedColumns output(routing.merge_metadata(input.metadata, made.metadata));
    // An output of the step that is not described must not be taken for one of its inputs.
    for (const Index j : routing.get_columns()) input.scalings[j] = {};
    input.scalings.insert(input.scalings.end(), made.scalings.begin(), made.scalings.end());
    copy_scalings(routing.merge_metadata(make_numbered_columns("", input.size()),
                                         make_numbered_columns("", made.size(), input.size())),
                  input.scalings, output);
    return output;
  }

  TracedColumns apply_step(const ModelPart& part, const TracedColumns& input) {
    TracedColumns output(describe_output(part, input.metadata));
    if (part.get_if<OneHotModel>() != nullptr || part.get_if<ImputeModel>() != nullptr ||
        part.get_if<SelectFeaturesModel>() != nullptr) {
      copy_scalings(describe_output(part, make_numbered_columns("", input.size())), input.scalings,
                    output);
      return output;
    }
    bool is_standardized = false;
    for (const ColumnScaling& scaling : input.scalings)
      is_standardized = is_standardized || scaling.center != 0 || scaling.scale != 1;
    notes.push_back(
        join({"Columns that come from ", part.type_name, " are in the units of its output",
              is_standardized ? ", and its input was standardised." : "."}));
    return output;
  }

  static Columns describe_output(const ModelPart& part, const Columns& input) {
    if (part.describe == nullptr || input.empty()) return {};
    try {
      return part.describe(part.model, input);
    } catch (const InvalidInput&) {
      return {};  // An earlier step described the wrong number of columns.
    }
  }

  /// `probe` describes `output` for inputs that are named by their index, so an output that is a
  /// copy of an input has an index for its name.
  static void copy_scalings(const Columns& probe, const std::vector<ColumnScaling>& scalings,
                            TracedColumns& output) {
    for (Index k = 0; k < output.size(); ++k) {
      const std::string& name = probe[k].name;
      const char* const end = name.data() + name.size();
      Index source = -1;
      if (std::from_chars(name.data(), end, source).ptr == end && source >= 0)
        output.scalings[k] = scalings[source];
    }
  }
};

/// The model that predicts, and its input.
struct FinalModel {
  ModelPart part;
  TracedColumns columns;
  std::vector<std::string> notes;

  [[noreturn]] void throw_unavailable(std::string_view caller_name, std::string_view requirement,
                                      std::string_view alternatives) const {
    fail<InvalidInput>({caller_name, ": the model must be ", requirement, ", got ", part.type_name,
                        "; use ", alternatives});
  }
};

/// The result points into `model`.
template <class = void>
FinalModel find_final_model(const TableSchema& schema, const ErasedModel& model) {
  ModelChain chain;
  model.extend_chain(chain);
  ColumnTracer<> tracer;
  TracedColumns columns = tracer.apply_steps(std::span(chain.parts).first(chain.parts.size() - 1),
                                             TracedColumns(make_column_metadata(schema)));
  if (chain.has_transformed_response)
    tracer.notes.emplace_back("The outputs are on the scale of the transformed response.");
  if (chain.is_calibrated) tracer.notes.emplace_back("The outputs are those before calibration.");
  return {chain.parts.back(), std::move(columns), std::move(tracer.notes)};
}

/// The indices of the columns, with the indicators of each category in one set.
template <class = void>
std::vector<std::vector<Index>> group_indicators(const Columns& columns) {
  std::vector<std::vector<Index>> sets;
  std::map<std::string, std::size_t> set_of_category;
  for (Index j = 0; j < std::ssize(columns); ++j) {
    const std::string& category = columns[j].source_category;
    const std::size_t set = category.empty()
                                ? sets.size()
                                : set_of_category.try_emplace(category, sets.size()).first->second;
    if (set == sets.size()) sets.emplace_back();
    sets[set].push_back(j);
  }
  return sets;
}

template <class = void>
std::vector<std::string> list_class_names(const TableSchema& schema, const Labels& classes) {
  std::vector<std::string> names;
  names.reserve(classes.size());
  for (const int label : classes) names.push_back(get_class_name(schema, label));
  return names;
}

STATLEARN_PRECOMPILED(FinalModel find_final_model<>(const TableSchema&, const ErasedModel&));

}  // namespace statlearn::detail
