// How an environment stands, in a form that can be compared before and after a change.
#pragma once

#include <map>
#include <set>
#include <string>

#include "diagnose/confirm/imports.h"

namespace nvpe {

class Health {
 public:
  Health(Diagnosis diagnosis, const ImportChecks& trials);

  const Diagnosis& diagnosis() const { return diagnosis_; }
  const std::set<std::string>& tried() const { return tried_; }
  // For packages that were imported later, but before anything had changed for them.
  void add_working(const ImportChecks& trials);

  // The packages that worked before, and do not now.
  std::vector<std::string> broken_since(const Health& before) const;
  // Nothing that worked fails, there is no new error, and some fault is gone.
  bool is_better_than(const Health& before) const;
  // One fault may have hidden the next.
  bool differs_from(const Health& before) const { return faults_ != before.faults_; }
  Findings cured_since(const Health& before) const;

 private:
  struct Fault {
    Severity severity = Severity::error;
    Message sign;  // it changes with the error
    bool operator==(const Fault&) const = default;
  };

  Diagnosis diagnosis_;
  std::map<std::string, Fault> faults_;
  std::set<std::string> tried_;
  std::set<std::string> imported_;
  std::set<std::string> failing_;
  std::set<std::string> on_gpu_;
};

}  // namespace nvpe
