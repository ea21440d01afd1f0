#include "workload.hpp"

namespace {

template <class Classifier>
double fit_and_probabilities(const Data& data) {
  return Classifier{}.fit(data.X(), data.labels).probabilities(data.X()).col(0).head(100).mean();
}

double lda_leave_one_out(const Data& data) {
  return sl::cross_validate(sl::Lda{}, data.X(), data.labels, sl::LeaveOneOut{}).error;
}

const Workload large{.rows = 500'000, .columns = 64, .target = 8, .classes = 5};

const bool gaussian_added =
    add_task("lda", fit_and_probabilities<sl::Lda>, {large, spam(8)}) &&
    add_task("qda", fit_and_probabilities<sl::Qda>, {large}) &&
    add_task("naive_bayes", fit_and_probabilities<sl::NaiveBayes>, {large}) &&
    add_task("lda_leave_one_out", lda_leave_one_out,
             {{.rows = 100'000, .columns = 32, .target = 20, .classes = 5}, spam(20)});

}  // namespace
