#include "app/commands.hpp"
#include "plugins/conditions/describe_conditions.hpp"
#include "plugins/conditions/read_conditions.hpp"
#include "support/output_file.hpp"

namespace stripunpack {
namespace {

class ShowCommand final : public Command {
 public:
  void declare(CommandLine& line, Registry& /*registry*/) override {
    line.argument("FILE", path_, "HDF5, the toy layout (.bin) or a cabling table");
  }

  ExitStatus run(Registry& /*registry*/) override {
    const ConditionsTables tables = read_conditions(path_);
    check_tables(tables);
    print(describe_conditions(tables));
    return ExitStatus::done;
  }

 private:
  std::string path_;
};

}  // namespace

std::unique_ptr<Command> make_conditions_show_command() { return std::make_unique<ShowCommand>(); }

}  // namespace stripunpack
