# The target `package`: an archive of the installed tree, which works wherever it is unpacked.

set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_FILE_NAME upsweep-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_IGNORE_FILES "^${PROJECT_SOURCE_DIR}/(build|\\.deps|\\.git)(/|$)")
include(CPack)
