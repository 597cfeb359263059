#pragma once

#include <memory>
#include <vector>

#include "engine/component.hpp"

namespace stripunpack {

/// A section of the configuration, and the component that has taken its settings.
struct Member {
  /// Throws a `ConfigError` for an unknown key or a wrong value.
  Member(Section given, std::unique_ptr<Component> made) : section(std::move(given)), component(std::move(made)) {
    Parameters(component.get()).apply(section);
  }

  /// Null unless the component is a `Role`.
  template <class Role>
  Role* as() const {
    return dynamic_cast<Role*>(component.get());
  }

  Section section;
  std::unique_ptr<Component> component;
  std::vector<Need> needs;
};

/// The started components of a job, in their order. All its executors share it.
struct Sequence {
  Sequence(std::vector<Member> given, JobState initial) : members(std::move(given)), state(std::move(initial)) {
    state.conditions = members.front().as<ConditionsStore>();
    for (Member& member : members) {
      Job job(member.section, state);
      member.component->start(job);
      member.needs = job.needs();
    }
  }

  std::vector<Member> members;  ///< the conditions if there are any, what delivers the events, and the modules
  JobState state;
};

}  // namespace stripunpack
