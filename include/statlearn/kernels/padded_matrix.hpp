#pragma once

#include <algorithm>
#include <cstring>
#include <memory>
#include <new>
#include <utility>

#include <statlearn/core/memory.hpp>
#include <statlearn/core/types.hpp>

namespace statlearn::detail {

/// An array that starts on a cache line and is not initialised.
template <class T>
class Buffer {
 public:
  Buffer() = default;

  [[gnu::noinline]] explicit Buffer(Index size)
      : memory_(new char[size * sizeof(T) + cache_line]), size_(size) {
    void* start = memory_.get();
    std::size_t space = size * sizeof(T) + cache_line;
    data_ = static_cast<T*>(std::align(cache_line, size * sizeof(T), start, space));
    prefer_huge_pages(data_, size);
  }

  Buffer(const Buffer& other) : Buffer(other.size_) { std::copy_n(other.data_, size_, data_); }
  Buffer(Buffer&& other) noexcept { swap(other); }
  Buffer& operator=(Buffer other) noexcept {
    swap(other);
    return *this;
  }
  ~Buffer() = default;

  [[nodiscard]] Index size() const { return size_; }
  [[nodiscard]] T* data() { return data_; }
  [[nodiscard]] const T* data() const { return data_; }
  T& operator[](Index i) { return data_[i]; }
  const T& operator[](Index i) const { return data_[i]; }

 private:
  static constexpr std::size_t cache_line = 64;

  void swap(Buffer& other) noexcept {
    std::swap(memory_, other.memory_);
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
  }

  std::unique_ptr<char[]> memory_;
  T* data_ = nullptr;
  Index size_ = 0;
};

/// Doubles in the widest vector.
inline constexpr Index max_width = 8;

/// Part of a PaddedMatrix. Its first row is a multiple of max_width.
struct Block {
  double* data = nullptr;
  Index rows = 0;
  Index cols = 0;
  Index stride = 0;

  [[nodiscard]] double* col(Index j) const { return data + j * stride; }
  double& operator()(Index i, Index j) const { return data[i + j * stride]; }

  [[nodiscard]] Block part(Index row, Index column, Index row_count, Index column_count) const {
    return {col(column) + row, row_count, column_count, stride};
  }
  [[nodiscard]] Block columns(Index first, Index count) const {
    return part(0, first, rows, count);
  }
};

/// The kernels' column-major matrix. Each column starts on a cache line and is padded with zeros to
/// whole vectors, so that no kernel needs a loop for the last few rows.
class PaddedMatrix : public Block {
 public:
  PaddedMatrix() = default;

  /// Only the padding is set.
  [[gnu::noinline]] PaddedMatrix(Index row_count, Index column_count)
      : Block{nullptr, row_count, column_count, stride_for(row_count)},
        buffer_(get_checked_size()) {
    data = buffer_.data();
    if (rows % max_width == 0) return;
    const Index last = rows - rows % max_width;
    for (Index j = 0; j < cols; ++j) std::memset(col(j) + last, 0, max_width * sizeof(double));
  }

  [[gnu::noinline]] static PaddedMatrix zero(Index row_count, Index column_count) {
    PaddedMatrix result(row_count, column_count);
    result.set_zero();
    return result;
  }

  void set_zero() { std::memset(data, 0, buffer_.size() * sizeof(double)); }

  [[gnu::noinline]] PaddedMatrix(const PaddedMatrix& other) : Block(other), buffer_(other.buffer_) {
    data = buffer_.data();
  }
  PaddedMatrix(PaddedMatrix&&) = default;
  PaddedMatrix& operator=(PaddedMatrix&&) = default;
  PaddedMatrix& operator=(const PaddedMatrix& other) { return *this = PaddedMatrix(other); }
  ~PaddedMatrix() = default;

 private:
  /// An odd number of cache lines, so that the entries of a row fall in different cache sets.
  static Index stride_for(Index row_count) {
    return (divide_up(row_count, max_width) | 1) * max_width;
  }

  [[nodiscard]] Index get_checked_size() const {
    check_memory("statlearn", "a working matrix", rows, cols);
    return stride * cols;
  }

  Buffer<double> buffer_;
};

/// Copies a block into rows first.. of a column-major array with `height` rows.
inline void copy_out(const Block& from, double* to, Index row_count, Index first = 0) {
  for (Index j = 0; j < from.cols; ++j)
    std::copy_n(from.col(j), from.rows, to + j * row_count + first);
}

[[gnu::noinline]] inline Matrix to_matrix(const Block& block) {
  Matrix matrix(block.rows, block.cols);
  copy_out(block, matrix.data(), block.rows);
  return matrix;
}

[[gnu::noinline]] inline PaddedMatrix to_padded_matrix(const Matrix& matrix) {
  PaddedMatrix result(matrix.rows(), matrix.cols());
  for (Index j = 0; j < result.cols; ++j) {
    std::copy_n(matrix.data() + j * result.rows, result.rows, result.col(j));
  }
  return result;
}

}  // namespace statlearn::detail
