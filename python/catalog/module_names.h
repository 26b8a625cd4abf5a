// Which package has which module. A name from a log is treated as a package's name only if it is listed here.
#pragma once

#include <string_view>

namespace nvpe {

// "opencv-python" for "cv2"; empty for a module that is not known.
std::string_view distribution_with(std::string_view module);
// Several packages share it, as they do "google".
bool is_namespace(std::string_view module);
// The package that an error in such a namespace nearly always comes from; empty if there is none.
std::string_view usual_owner_of_namespace(std::string_view module);
// Of the standard library, those that errors often name.
bool is_part_of_python(std::string_view module);

}  // namespace nvpe
