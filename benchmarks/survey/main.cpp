// survey [METHODS [SCENARIOS]]: times every method on many kinds of data, and prints CSV.
#include "survey.hpp"

int main(int argc, char** argv) {
  Survey survey(argc > 1 ? argv[1] : "", argc > 2 ? argv[2] : "");
  survey_linear(survey);
  survey_local(survey);
  survey_learners(survey);
  return 0;
}
