#include "plugins/conditions/conditions_store.hpp"

namespace stripunpack {

ConditionsStore* ConditionsStore::of(const Job& job) {
  auto* store = dynamic_cast<ConditionsStore*>(job.conditions());
  if (store == nullptr && job.conditions() != nullptr)
    job.reject("", "the type of the `conditions` section gives no conditions");
  return store;
}

ConditionsStore& ConditionsStore::with_noise(const Job& job) {
  ConditionsStore* store = of(job);
  if (store == nullptr) job.reject("", "cabling and noise are needed; give --conditions, or a `conditions` section");
  if (const auto conditions = store->for_all_runs()) conditions->require_noise();
  return *store;
}

}  // namespace stripunpack
