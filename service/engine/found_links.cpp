#include "service/engine/found_links.h"

namespace nvpe {
namespace {

// Each is followed again whenever a file with GPU code is checked.
constexpr std::size_t kMostLinksPerLane = 200;
constexpr std::size_t kMostLinksMet = 2000;

}  // namespace

FoundLinks::FoundLinks(RememberedLinks remembered)
    : scanned_patterns_(std::move(remembered.patterns)),
      links_(std::make_shared<std::set<std::string>>(std::move(remembered.links))) {}

void FoundLinks::begin_scan(const std::vector<std::string>& patterns) {
  patterns_ = patterns;
  met_in_scan_.clear();
  weights_.clear();
  weight_ = 0;
  problem_.reset();
}

bool FoundLinks::add(const std::string& link, const Audience& audience) {
  if (met_in_scan_.contains(link)) return false;
  const Lane lane(audience, link);
  std::size_t& weight = weights_[{lane.user, lane.top_folder}];
  if (weight >= kMostLinksPerLane || weight_ >= kMostLinksMet) {
    problem_ = problem_.value_or(
        formatted("There are too many excluded links to follow, so the target of {} is not protected. Exclude the "
                  "target by its own path, or remove some links and run: nvpectl rescan",
                  shortened(link, 1000)));
    return false;
  }
  weight += lane.weight;
  weight_ += lane.weight;
  met_in_scan_.insert(link);
  if (links_->contains(link)) return false;
  auto more = std::make_shared<std::set<std::string>>(*links_);
  more->insert(link);
  links_ = std::move(more);
  return true;
}

void FoundLinks::end_scan() {
  scanned_patterns_ = patterns_;
  if (!problem_ || links_->size() > 2 * kMostLinksMet) links_ = std::make_shared<std::set<std::string>>(met_in_scan_);
}

}  // namespace nvpe
