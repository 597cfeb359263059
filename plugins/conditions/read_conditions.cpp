#include "plugins/conditions/read_conditions.hpp"

#include "plugins/conditions/hdf5_conditions.hpp"
#include "plugins/conditions/text_conditions.hpp"
#include "plugins/conditions/toy_conditions.hpp"
#include "support/input_file.hpp"
#include "support/text.hpp"

namespace stripunpack {

ConditionsTables read_conditions(const std::string& path) {
  const InputFile file(path);
  if (file.starts_with("\x89HDF")) return read_hdf5_conditions(path);
  return lower_case(path).ends_with(".bin") ? read_toy_conditions(file) : read_cabling_table(path);
}

}  // namespace stripunpack
