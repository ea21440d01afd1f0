#pragma once

#include <filesystem>

#include <statlearn/catalog/detail/model_readers.hpp>
#include <statlearn/io/detail/model_file.hpp>

namespace statlearn {

/// Saves a model, or a pair or tuple of them: as CBOR if the path ends in .cbor, and otherwise as
/// JSON. If it fails, whatever was at the path is still there.
template <class Model>
void save(const Model& model, const std::filesystem::path& path) {
  if constexpr (std::is_class_v<Model> && detail::HasPredict<Model> &&
                !std::derived_from<Model, detail::ErasedFields>) {
    [[maybe_unused]] constexpr bool is_valid = detail::require_fields<Model>();
  }
  const bool binary = path.extension() == ".cbor";
  detail::Json json;
  detail::JsonWriter writer(json, binary);
  try {
    detail::write_fields(model, writer);
  } catch (...) {
    detail::rethrow_with_context("save: ");
  }
  detail::save_json(std::move(json), path, binary);
}

/// Loads what save wrote from a model of the same type. It predicts the same, bit for bit.
/// TableModel, AnyRegressorModel, AnyClassifierModel and AnyTransformerModel open any built-in
/// model of their kind, and any of `UserModels`, each of which needs a saved_name.
template <class Model, detail::HasFields... UserModels>
[[nodiscard]] std::remove_cvref_t<Model> load(const std::filesystem::path& path) {
  const std::vector<detail::ModelReader> user_readers{
      detail::make_model_reader<UserModels, Matrix>()...};
  try {
    const detail::SavedFile file = detail::load_json(path);
    return detail::from_fields<std::remove_cvref_t<Model>>(file.model,
                                                           {file.version, user_readers});
  } catch (const InvalidInput& error) {
    detail::fail<InvalidInput>({"load: ", path.string(), ": ", error.what()});
  } catch (const FitError& error) {
    detail::fail<InvalidInput>({"load: ", path.string(), ": is damaged: ", error.what()});
  } catch (const detail::Json::exception& error) {
    detail::fail<InvalidInput>({"load: ", path.string(), ": is damaged: ", error.what()});
  }
}

}  // namespace statlearn
