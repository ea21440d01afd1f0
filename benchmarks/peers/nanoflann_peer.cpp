// nanoflann_peer FOLDER: prints the best seconds of building a tree on three columns and finding
// each query's 10 nearest rows on all threads, and their mean distance.
#include <array>
#include <chrono>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <nanoflann.hpp>
#include <vector>

namespace {

struct Cloud {
  std::vector<std::array<double, 3>> points;

  explicit Cloud(const std::filesystem::path& path)
      : points(std::filesystem::file_size(path) / 24) {
    std::ifstream file(path, std::ios::binary);
    for (int j = 0; j < 3; ++j) {
      for (auto& point : points) file.read(reinterpret_cast<char*>(&point[j]), sizeof(double));
    }
  }

  [[nodiscard]] std::size_t kdtree_get_point_count() const { return points.size(); }
  [[nodiscard]] double kdtree_get_pt(std::size_t i, std::size_t j) const { return points[i][j]; }
  static bool kdtree_get_bbox(auto& /*box*/) { return false; }
};

double mean_distance(const Cloud& cloud, const Cloud& queries) {
  const nanoflann::KDTreeSingleIndexAdaptor<nanoflann::L2_Simple_Adaptor<double, Cloud>, Cloud, 3>
      tree(3, cloud);
  double sum = 0;
#pragma omp parallel for reduction(+ : sum)
  for (const auto& query : queries.points) {
    std::array<std::uint32_t, 10> rows{};
    std::array<double, 10> squares{};
    tree.knnSearch(query.data(), 10, rows.data(), squares.data());
    for (const double square : squares) sum += std::sqrt(square);
  }
  return sum / 10 / static_cast<double>(queries.points.size());
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const Cloud cloud(std::filesystem::path(argv[1]) / "X");
  const Cloud queries(std::filesystem::path(argv[1]) / "queries");
  std::chrono::duration<double> best = std::chrono::hours(1);
  double answer = 0;
  for (int run = 0; run < 5; ++run) {
    const auto start = std::chrono::steady_clock::now();
    answer = mean_distance(cloud, queries);
    best = std::min<std::chrono::duration<double>>(best, std::chrono::steady_clock::now() - start);
  }
  std::cout << best.count() << ' ' << answer << '\n';
}
