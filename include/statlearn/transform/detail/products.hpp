#pragma once

#include <utility>
#include <vector>

#include <statlearn/transform/detail/column_lookup.hpp>

namespace statlearn::detail {

/// The indices of the columns to multiply.
using Product = std::vector<Index>;

/// The columns of one factor. The index of any indicator stands for its whole category, since it
/// may be the index that the category had before it was encoded.
template <class = void>
std::vector<Index> find_factor_columns(std::string_view caller_name, const ColumnKey& key,
                                       const SampleView& X) {
  std::vector<Index> columns = find_columns(caller_name, key, X);
  check_numeric_columns(caller_name, columns, X, "put a OneHotEncoder before this step");
  if (key.name || X.column_metadata == nullptr) return columns;
  const std::string& category = X.column_metadata[key.index].source_category;
  return category.empty() ? columns : find_columns(caller_name, ColumnKey(category), X);
}

/// For each term, a product for every choice of one column from each of its factors.
template <class = void>
std::vector<Product> list_products(std::string_view caller_name,
                                   const std::vector<ColumnSelection>& terms, const SampleView& X,
                                   Index max_products) {
  std::vector<Product> products;
  for (const ColumnSelection& term : terms) {
    std::vector<Product> partial_products(1);
    for (const ColumnKey& key : term.keys) {
      const std::vector<Index> columns = find_factor_columns(caller_name, key, X);
      const Index count = std::ssize(products) + std::ssize(partial_products) * std::ssize(columns);
      if (count > max_products) {
        fail<InvalidInput>({caller_name, ": terms may make at most ", max_products,
                            " columns, got ", count, " or more; lower the encoder's max_levels"});
      }
      std::vector<Product> longer_products;
      for (const Index j : columns) {
        for (const Product& partial : partial_products)
          longer_products.emplace_back(partial).push_back(j);
      }
      partial_products = std::move(longer_products);
    }
    products.insert(products.end(), partial_products.begin(), partial_products.end());
  }
  return products;
}

}  // namespace statlearn::detail
