#include "tuning/plans.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>

#include "bench/default_suite.h"
#include "fixtures/families/conv.h"
#include "fixtures/families/gemm.h"
#include "harness/selection/selection.h"
#include "kernels/conv/plan.h"
#include "kernels/gemm/plan.h"
#include "support/input_error.h"

namespace warpwatch::tuning {
namespace {

template <class Record>
using FieldArray = std::array<int, sizeof(Record) / sizeof(int)>;

template <class Record>
Fields fields_of(const Record& record) {
  const auto fields = std::bit_cast<FieldArray<Record>>(record);
  return {fields.begin(), fields.end()};
}

// All zeros if the count is wrong.
template <class Record>
Record from_fields(const Fields& fields) {
  FieldArray<Record> array{};
  if (fields.size() == array.size()) std::ranges::copy(fields, array.begin());
  return std::bit_cast<Record>(array);
}

template <class Plan>
class Listed : public Plans {
 public:
  explicit Listed(std::vector<Plan> plans) : plans_(std::move(plans)) {}

  [[nodiscard]] size_t count() const final { return plans_.size(); }
  [[nodiscard]] Fields fields(size_t plan) const final { return fields_of(plans_[plan]); }

 protected:
  [[nodiscard]] const Plan& at(size_t plan) const { return plans_[plan]; }
  [[nodiscard]] size_t place_of(const std::optional<Plan>& plan) const {
    return std::ranges::find(plans_, plan) - plans_.begin();
  }

 private:
  std::vector<Plan> plans_;
};

template <class T>
class GemmPlans final : public Listed<GemmPlan> {
 public:
  GemmPlans(const GemmShape& shape, const CardLimits& card)
      : Listed(gemm_plans(shape, sizeof(T), card)), shape_(shape), card_(card) {}

  [[nodiscard]] double cost(size_t plan, const Costs& costs) const override {
    return gemm_cost(shape_, at(plan), sizeof(T), card_, costs);
  }
  [[nodiscard]] size_t choice(const Costs& costs) const override {
    return place_of(choose_gemm_plan(shape_, sizeof(T), card_, costs));
  }
  [[nodiscard]] std::function<void(size_t)> prepare(Gpu& gpu) const override {
    const auto problem = std::make_shared<GemmProblem>(shape_, kElementOf<T>);
    return [this, problem, &gpu, workspace = tuned_workspace(gpu)](size_t plan) {
      WARPWATCH_CHECK(
          launch_gemm_plan(problem->template view<T>(), at(plan), gpu.stream(), workspace));
    };
  }

 private:
  GemmShape shape_;
  CardLimits card_;
};

class ConvPlans final : public Listed<ConvPlan> {
 public:
  ConvPlans(const ConvShape& shape, const CardLimits& card)
      : Listed(conv_plans(shape, card)), shape_(shape), card_(card) {}

  [[nodiscard]] double cost(size_t plan, const Costs& costs) const override {
    return conv_cost(shape_, at(plan), card_, costs);
  }
  [[nodiscard]] size_t choice(const Costs& costs) const override {
    return place_of(choose_conv_plan(shape_, card_, costs));
  }
  [[nodiscard]] std::function<void(size_t)> prepare(Gpu& gpu) const override {
    const auto problem = std::make_shared<ConvProblem>(shape_);
    return [this, problem, view = problem->view(), &gpu](size_t plan) {
      WARPWATCH_CHECK(launch_conv_plan(view, at(plan), gpu.stream()));
    };
  }

 private:
  ConvShape shape_;
  CardLimits card_;
};

}  // namespace

std::unique_ptr<Plans> plans_of(const Shape& shape, const CardLimits& card) {
  const auto gemm = from_fields<GemmShape>(shape.fields);
  const auto conv = from_fields<ConvShape>(shape.fields);
  if (shape.family == "Sgemm" && tuned_gemm_supports(gemm))
    return std::make_unique<GemmPlans<float>>(gemm, card);
  if (shape.family == "Dgemm" && tuned_gemm_supports(gemm))
    return std::make_unique<GemmPlans<double>>(gemm, card);
  if (shape.family == "Conv" && tuned_conv_supports(conv))
    return std::make_unique<ConvPlans>(conv, card);
  throw InputError(fmt::format("no tuned kernel takes {} {}; they take {}, or {}", shape.family,
                               fmt::join(shape.fields, " "), kTunedGemmRange, kTunedConvRange));
}

std::vector<Shape> read_shapes(const std::string& path) {
  const Suite suite = default_suite();
  std::vector<Shape> shapes;
  for (const Case& each : select_cases(suite, {.filter = "/tuned/", .cases_file = path})) {
    const std::string& family = each.family->name;
    shapes.push_back({family, family == "Conv" ? fields_of(conv_shape_of(each))
                                               : fields_of(gemm_shape_of(each))});
  }
  return shapes;
}

}  // namespace warpwatch::tuning
