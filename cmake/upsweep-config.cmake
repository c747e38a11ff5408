# Gives the target upsweep::upsweep. The public headers depend on no other package.
include("${CMAKE_CURRENT_LIST_DIR}/upsweep-targets.cmake")
